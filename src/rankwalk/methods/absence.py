"""Whether leaving an item out of a list is an opinion: `unlisted="auto"`.

Experts who list their top k name an item more often the better they think it, so the widely
listed items also stand high within the lists. Experts who list what they know, or were given, show
no such link. Each topic's evidence is the log of the likelihood ratio of these two accounts.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import ndtri

from rankwalk.chain.arrays import Floats, Mask, ratio
from rankwalk.chain.lists import Lists
from rankwalk.methods.coverage import are_of_sectors, chances_to_name, with_left_out_rows
from rankwalk.methods.scales import has_shared_scale
from rankwalk.rankings import Rankings

# Log odds of top-k lists before their order is looked at. At -3 other lists are misread at most
# 0.7% of the time, as the likelihood ratio then needs 2.45 standard errors.
_UNLIKELY = -3.0
_SIGN = 5.0  # what each sign of top-k lists adds: it decides unless their order clearly objects
# What one topic, and all earlier topics together, pass on. So one odd topic changes no others,
# and a clear topic, or a few in a row, overrule the past.
_MOST_PASSED, _MOST_CARRIED = 3.0, 15.0
_MOST_DOUBT = 8.0  # against uneven lists: one real top-k topic in a hundred shows more
_USUAL_CORRELATION = 0.3  # of place and listings in top-k lists; 0.2 to 0.6 in seven real sets
_REALISED = 0.75  # of the predicted correlation: real experts do not all set their bar alike
_EXPERT = ["topic", "expert"]


def settle_unlisted(table: pl.DataFrame, coverage: pl.DataFrame | None = None) -> pl.DataFrame:
    """The long table with each `auto` replaced by `last` or `ignore`.

    The column `inferred` is true where `auto` became `last`. A topic draws on the evidence of
    earlier topics, and never of later ones.

    With a `coverage` (see `methods.coverage`), a covered `last` list gets a row, tied last and with
    `listed` false, for each covered item that it leaves out, and has no opinion on the others.
    """
    is_auto = pl.col("unlisted") == "auto"
    if table.select(is_auto.any()).item():
        rankings = Rankings.from_table(table)
        found = rankings.headers.select(_EXPERT).filter(_infer(rankings, coverage))
        table = (
            table.drop("inferred", strict=False)
            .join(found.with_columns(inferred=True), _EXPERT, how="left", maintain_order="left")
            .with_columns(pl.col("inferred").fill_null(False))
        )
        reading = pl.when("inferred").then(pl.lit("last")).when(is_auto).then(pl.lit("ignore"))
        table = table.with_columns(unlisted=reading.otherwise("unlisted"))
    return table if coverage is None else with_left_out_rows(table, coverage)


def settled(rankings: Rankings) -> Rankings:
    """The same for coded lists without a coverage, which saves coding the table twice."""
    inferred = _infer(rankings, None)
    if not inferred.any():
        return rankings
    lists = replace(rankings.lists, last=rankings.lists.last | inferred)
    return replace(rankings, lists=lists, headers=rankings.headers.with_columns(inferred=inferred))


def _infer(rankings: Rankings, coverage: pl.DataFrame | None) -> Mask:
    """The `auto` lists that are top-k lists. One of an expert's several lists never is."""
    lists, panels = rankings.lists, rankings.lists.panels
    is_open = lists.rows.sizes < panels.spread(lists.items.sizes)
    if is_open.any():
        is_open &= (rankings.headers["unlisted"] == "auto").to_numpy()
        is_open &= lists.experts.spread(lists.experts.sizes == 1)
    if not is_open.any():
        return is_open
    people = rankings.of_lists("count") * is_open
    chances = lists.items.spread(panels.sum(people))
    of_sectors = np.zeros(len(panels), dtype=bool)
    if coverage is not None:
        people, chances = chances_to_name(rankings, coverage, people)
        is_open = people > 0
        of_sectors = are_of_sectors(rankings, coverage, people)
    evidence, is_uneven = _evidence(lists, people, chances, of_sectors)
    odds = _prior_odds(lists, people, chances, is_uneven) + (_SIGN - _UNLIKELY) * of_sectors
    carried, passed = 0.0, evidence.clip(-_MOST_PASSED, _MOST_PASSED)
    for topic in np.flatnonzero(np.isfinite(odds)):
        odds[topic] += carried + evidence[topic]
        carried = min(max(carried + passed[topic], -_MOST_CARRIED), _MOST_CARRIED)
    return is_open & panels.spread(odds > 0)


def _prior_odds(lists: Lists, people: Floats, chances: Floats, is_uneven: Mask) -> Floats:
    """What the lists' shape says, without their order."""
    panels, items, sizes = lists.panels, lists.items, lists.rows.sizes
    length = panels.max(sizes * (people > 0))
    at_length = panels.mean((sizes == panels.spread(length)) * 1.0, people) * (length > 2)
    listings = lists.totals(lists.rows.spread(people))
    has_one_favourite = items.max((listings == chances) & (chances > 3)) & (length > 2)
    has_one_favourite &= items.mean((listings <= 1) * 1.0) > 0.5
    odds: Floats = _UNLIKELY + _SIGN * is_uneven * (1.0 * (at_length >= 0.9) + has_one_favourite)
    odds[panels.max(sizes) == 1] = np.inf  # single picks say nothing unless they are votes
    # Scores on a shared scale are the opinion, unless most stop at one length as search results do.
    is_scored = has_shared_scale(lists)
    odds[is_scored] = np.where(at_length > 0.5, _UNLIKELY, -np.inf)[is_scored]
    odds[(length == 0) | _were_handed_out(lists, people > 0)] = -np.inf
    return odds


def _were_handed_out(lists: Lists, is_open: Mask) -> Mask:
    """Whether many items have the same least number of lists, above one: a round of assignments.

    Free choice leaves no such floor. It names about as many items k - 1 times as k times, or more,
    so it puts seven on a floor in at most one topic in 128.
    """
    items, named = lists.items, lists.totals(lists.rows.spread(is_open))
    floor = items.min(named)
    on_floor = items.sum(named == items.spread(floor))
    handed_out: Mask = (floor > 1) & (on_floor >= 7)
    return handed_out


def _evidence(
    lists: Lists, people: Floats, chances: Floats, of_sectors: Mask
) -> tuple[Floats, Mask]:
    """Each topic's log likelihood ratio, and whether its items are listed very unevenly."""
    rows, panels, items, topics = lists.rows, lists.panels, lists.items, lists.topic_rows
    listings = lists.totals(rows.spread(people))
    dispersion = _dispersion(lists, people, listings, chances)
    # Under chance the dispersion is 1, with the error of a variance over the items.
    is_uneven = dispersion > 1 + 3 * np.sqrt(2 / items.sizes)

    # An expert names what they see, through normal noise, above a bar. This is how far above the
    # bar an item is seen when it is named, with the mean and variance of a truncated normal.
    rate = (listings + 0.5) / (chances + 1)
    margin = ndtri(rate)
    hazard = np.exp(-(margin**2) / 2) / np.sqrt(2 * np.pi) / rate
    expected = rows.centred((margin + hazard).take(lists.item))
    noise = items.mean(1 - hazard * (hazard + margin), listings)
    squares, freedom = topics.sum(expected**2), panels.sum(rows.sizes - 1)
    reliability = 1 - 1 / np.maximum(dispersion, 1)
    signal = ratio(reliability * squares, freedom)
    predicted = _REALISED * np.sqrt(ratio(reliability * signal, signal + noise))

    height = rows.spread((rows.sizes + 1) / 2) - lists.places
    height *= rows.spread(np.sqrt(12 / np.maximum(rows.sizes**2 - 1, 1)))
    heights, named = topics.sum(height**2), np.bincount(lists.item)
    # The correlation of two experts' heights of one item, with ten imaginary pairs at a half.
    together = items.sum(lists.totals(height) ** 2) - heights
    pairs = items.sum(named * (named - 1)) + 10
    agreement = ((together + 5) / pairs).clip(0, 1)
    # Even listings predict nothing. But pickers who hardly agree on order cannot show the usual.
    usual = np.where(of_sectors, together / pairs, 1).clip(0, _USUAL_CORRELATION)
    predicted = np.where(is_uneven, predicted, np.maximum(predicted, usual))

    predicted *= np.sqrt(squares * heights) * (squares > 1e-12 * freedom)
    # As experts agree, an item's rows are not independent: Kish's design effect.
    variance = (1 - agreement) * squares + agreement * items.sum(lists.totals(expected) ** 2)
    evidence = ratio(predicted * (topics.sum(expected * height) - predicted / 2), variance)
    evidence = np.where(is_uneven, np.maximum(evidence, -_MOST_DOUBT), evidence)
    return evidence, is_uneven & (dispersion > 2)


def _dispersion(lists: Lists, people: Floats, listings: Floats, chances: Floats) -> Floats:
    """How unevenly the others name the items of one list, as a multiple of the binomial variance.

    Taken within lists, so that sectors with more analysts than others do not count as uneven.
    """
    rows, panels, others = lists.rows, lists.panels, np.maximum(chances - 1, 1)
    rate = (np.maximum(listings - 1, 0) / others).take(lists.item)
    usual = ratio(panels.sum(people * rows.sum(rate)), panels.sum(people * rows.sizes))
    by_chance = usual * (1 - usual) * lists.items.mean(1 / others, listings)
    seen = panels.sum(people * rows.sum(rows.centred(rate) ** 2))
    return ratio(seen, by_chance * panels.sum(people * (rows.sizes - 1)))
