"""Each list's weight: as given, or learned from agreement and the track record."""

from collections.abc import Callable

import numpy as np

from rankwalk.chain.arrays import Floats, Segments, ratio
from rankwalk.chain.balance import find_balance
from rankwalk.chain.lists import Lists
from rankwalk.methods.agreement import Agreement, Judge
from rankwalk.methods.copies import Copies, near_copies
from rankwalk.methods.luce import model_of
from rankwalk.options import Options
from rankwalk.rankings import Rankings

ROUNDS = 3
FLOOR = 0.02  # of the average weight: a faded list still orders the items that only it knows
_FAINTEST = 1e-30  # a relative confidence whose powers stay within floating point
_ECHOED_MERIT = 4.7  # that of a correlation of 0.9


def weigh(rankings: Rankings, options: Options) -> tuple[Floats, Floats | None]:
    """Weights that average 1 a person in each topic, and strengths to start `luce` from."""
    lists = rankings.lists
    confidence = rankings.of_lists("confidence")
    count = rankings.of_lists("count")
    confidence = np.maximum(_relative(lists.panels, confidence, count), _FAINTEST)
    if not options.learns:
        return count * confidence, None
    trust = np.maximum(rankings.of_lists("trust"), FLOOR)
    doubt = 1 - 0.6 * rankings.of_lists("certainty", 0.0)

    def with_record(weight: Floats) -> Floats:
        """The longer an expert's record, the less a list's confidence and agreement add."""
        weight = trust * _relative(lists.panels, weight, count) ** doubt
        return count * _relative(lists.panels, weight, count)

    return _learn(lists, confidence, count, with_record)


def _learn(
    lists: Lists, confidence: Floats, count: Floats, with_record: Callable[[Floats], Floats]
) -> tuple[Floats, Floats]:
    """Solve roughly, judge each list against the others, and weigh again."""
    panels, strength = lists.panels, np.zeros(lists.n_items)
    weight = with_record(confidence)
    copies = Copies(lists)
    # Two lists agree with each other equally, and three items agree by chance too often.
    long_enough = lists.placed > 3
    learnable = panels.sum(copies.share * long_enough) > 2.5
    if not learnable.any():
        return weight, strength
    judge, echoes = Judge(lists, copies), near_copies(lists, copies, count)
    for _ in range(ROUNDS):
        balance = find_balance(model_of(lists, weight, Options.pull), strength, roughly=True)[0]
        strength, found = balance.strength, judge.agreement(balance)
        del balance
        judged = panels.sum(copies.share * (found.precision > 0))
        precision = found.precision * panels.spread(learnable & (judged > 2.5))
        merit = _merit(panels, Agreement(found.z, precision), copies.share)
        merit = _without_echo(panels, merit, copies, count, echoes)
        # What a list has shown takes the place of up to two thirds of what it claims.
        shown = precision / (precision + 7) * panels.spread(judged / (judged + 2))
        weight = with_record(merit * confidence ** (1 - shown * 2 / 3))
    return weight, strength * lists.items.spread(learnable)


def _merit(panels: Segments, found: Agreement, share: Floats) -> Floats:
    """Shrink agreement toward the panel's (DerSimonian and Laird 1986) and make it a weight."""
    evidence = found.precision * share
    total, judged = panels.sum(evidence), panels.sum(share * (evidence > 0))
    usual = panels.spread(panels.mean(found.z, evidence))
    excess = panels.sum(evidence * (found.z - usual) ** 2) - (judged - 1)
    variety = panels.spread(np.maximum(ratio(excess, total - ratio(total, judged)), 0))
    doubt = variety / (1 + variety * found.precision)
    z = usual + doubt * found.precision * (found.z - usual)
    # A smooth max(z, 0): where nobody clearly agrees, chance must not pick favourites.
    z = (z + np.sqrt(z**2 + doubt + panels.spread(1 / (total + 1)))) / 2
    merit: Floats = np.sinh(2 * z) / 2  # r / (1 - r^2), the best weight in a linear model
    # Among three or four lists, two that agree may simply share a source.
    merit **= panels.spread(1 - 20 / np.maximum(judged, 3) ** 3)
    return merit


def _without_echo(
    panels: Segments, merit: Floats, copies: Copies, count: Floats, echoes: Floats
) -> Floats:
    """Copies count as the one list does, or as so many average lists, whichever is more."""
    # Near copies were judged against each other, so their agreement is partly their own.
    merit = np.where(echoes > 0, np.minimum(merit, _ECHOED_MERIT), merit)
    voice = copies.share / (1 + echoes / copies.total(count))
    voices = panels.spread(panels.sum(voice)) - 1
    others = ratio(panels.spread(panels.sum(merit * voice)) - merit, voices * (voices > 0.5))
    merit = np.maximum(merit / (copies.total(count) + echoes), np.minimum(merit, others))
    return np.maximum(_relative(panels, merit, count), FLOOR)


def _relative(panels: Segments, weight: Floats, count: Floats) -> Floats:
    return weight / panels.spread(panels.mean(weight, count))
