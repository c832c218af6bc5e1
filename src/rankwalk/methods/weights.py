"""Each list's weight."""

from rankwalk.chain.arrays import Floats
from rankwalk.options import Options
from rankwalk.rankings import Rankings


def weigh(rankings: Rankings, options: Options) -> tuple[Floats, Floats | None]:
    panels = rankings.lists.panels
    confidence = rankings.experts["confidence"].to_numpy()
    count = rankings.experts["count"].to_numpy() * 1.0
    return count * confidence / panels.spread(panels.mean(confidence, count)), None
