"""Each list's weight: as given, or learned from agreement and the track record."""

import numpy as np

from rankwalk.chain.arrays import Floats, Mask, Segments, ratio
from rankwalk.chain.lists import Lists
from rankwalk.methods.agreement import Jury
from rankwalk.methods.scales import CAUTION, Scales
from rankwalk.methods.shrinkage import shrink
from rankwalk.options import Options
from rankwalk.rankings import Rankings

ROUNDS = 3
CAP = 2.0  # times the average, so that a quarter of a panel never has more than half the weight
FLOOR = 0.02  # of the average weight: a faded list still orders the items that only it knows
_STRETCH = 1.5  # Luce's strengths are about so many times the linear ones, which start them
_NEVER = 1e9  # standard errors
_FAINTEST = 1e-30  # a relative confidence whose powers stay within floating point
_MOST_REPLACED = 2 / 3  # of the power of a stated confidence, by agreement or by a record
_HALF_SHOWN = 7  # the precision of agreement, that of 8 items, at which half of that is replaced


def weigh(rankings: Rankings, options: Options) -> tuple[Floats, Floats | None]:
    """Each list's weight, and strengths to start `luce` from.

    In each topic, the mean weight of a person's lists averages 1 over the people.
    """
    lists = rankings.lists
    experts, rosters = lists.experts, lists.rosters
    count = rankings.of_lists("count")
    people, given = experts.mean(count), count * rankings.of_lists("confidence")
    confidence = experts.mean(given)
    share = given / experts.spread(confidence)
    confidence = np.maximum(_relative(rosters, confidence / people, people), _FAINTEST)
    weight, strength = confidence, None
    if options.learns:
        learns = np.full(len(rosters), True) if options.weights else ~_are_ballots(lists, count)
        if learns.any():
            learned, strength = _learn(rankings, confidence, people)
            weight = np.where(rosters.spread(learns), learned, confidence)
            strength *= lists.items.spread(learns * _STRETCH)
    return share * experts.spread(weight * people), strength


def _are_ballots(lists: Lists, count: Floats) -> Mask:
    """Topics of counted votes: in a survey, only a few people happen to give the same list."""
    return 4 * lists.panels.sum(count * (count > 1)) > lists.panels.sum(count)


def _learn(rankings: Rankings, confidence: Floats, people: Floats) -> tuple[Floats, Floats]:
    """Each expert's weight a person: judge each against the others, and weigh again."""
    lists = rankings.lists
    rosters, first = lists.rosters, lists.experts.starts
    trust = np.maximum(rankings.of_lists("trust")[first], FLOOR)
    damping = _damping(lists)
    # The longer an expert's record, the less their confidence and agreement add to it.
    power = 1 - _MOST_REPLACED * rankings.of_lists("certainty", 0.0)[first]
    weight = _relative(rosters, trust * damping * confidence**power, people)
    if rosters.sizes.max() < 3:  # two experts agree with each other equally
        return weight, np.zeros(lists.n_items)
    jury, caution, cap = Jury(lists), _caution(lists), np.maximum(confidence, CAP)
    for _ in range(ROUNDS):
        found = jury.agreement(weight * people)
        judged = rosters.spread(rosters.sum(found.precision > 0))
        precision = found.precision * (judged > 2)
        merit = _relative(rosters, _merit(rosters, found.z, precision, caution), people)
        merit = np.maximum(merit, np.maximum(1 / np.maximum(judged, 1), FLOOR))
        merit *= confidence ** (1 - _MOST_REPLACED * precision / (precision + _HALF_SHOWN))
        # A majority of copies cannot be judged by the others, so it counts as its number.
        merit = _capped(rosters, merit, np.where(found.is_in_bloc, confidence, cap), people)
        merit = _capped(rosters, merit * damping, cap, people) / damping
        learned = _relative(rosters, trust * damping * merit**power, people)
        weight = np.where(judged > 2, learned, weight)
    return weight, jury.strength * lists.items.spread(rosters.sizes > 2)


def _merit(rosters: Segments, z: Floats, precision: Floats, caution: Floats | float) -> Floats:
    """r / (1 - r^2), the best weight in a linear model, for agreement drawn toward the panel's."""
    shrunk = shrink(rosters, z, precision, caution)
    z = rosters.spread(shrunk.mean) + shrunk.deviation
    variance = shrunk.variance + rosters.spread(1 / (rosters.sum(precision) + 1))
    # A smooth max(z, 0): where nobody clearly agrees, chance must not pick favourites.
    merit: Floats = np.sinh(z + np.sqrt(z**2 + variance))
    return merit


def _caution(lists: Lists) -> Floats | float:
    """Scores on a shared scale keep equal weights, unless both levels and order object."""
    if lists.score is None:
        return 0.0
    scales = Scales(lists)
    are_scores = scales.are_shared & ~lists.panels.max(~scales.scored | lists.puts_last)
    may_differ = scales.differ_in_noise & ~scales.are_saturated
    return np.where(are_scores, np.where(may_differ, CAUTION, _NEVER), 0.0)


def _damping(lists: Lists) -> Floats | float:
    """A factor for each expert, below 1 for one who judges the same items again and again.

    Nobody says more about an item than two rankings do, or than twice the usual expert.
    """
    if len(lists.experts) == len(lists.rows):
        return 1.0
    sizes = lists.rows.sizes
    # At equal strengths a row of a pair has a quarter of the information of a long list's row.
    volume = lists.experts.sum(sizes * (1 - 1 / np.maximum(sizes, 2)) ** 2)
    volume /= lists.opinions.experts.sizes
    usual = np.maximum(np.exp(lists.rosters.mean(np.log(volume))), 1)
    damping: Floats = np.minimum(CAP * lists.rosters.spread(usual) / volume, 1)
    return damping


def _capped(rosters: Segments, weight: Floats, cap: Floats, people: Floats) -> Floats:
    """The weights scaled to average 1, with none above its cap."""
    is_capped = np.zeros(len(weight), dtype=bool)
    while True:
        room = rosters.sum(people * (1 - cap * is_capped))
        scale = ratio(room, rosters.sum(people * weight * ~is_capped))
        scaled = np.where(is_capped, cap, weight * rosters.spread(scale))
        if not (is_over := scaled > cap).any():
            return scaled
        is_capped |= is_over


def _relative(rosters: Segments, weight: Floats, people: Floats) -> Floats:
    return weight * rosters.spread(rosters.sum(people) / rosters.sum(weight * people))
