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
from rankwalk.methods.scales import has_shared_scale
from rankwalk.rankings import Rankings

# Log odds of top-k lists before their order is looked at. At -3 other lists are misread at most
# 0.7% of the time, as the likelihood ratio then needs 2.45 standard errors.
_UNLIKELY = -3.0
_SIGN = 5.0  # what each sign of top-k lists adds: it decides unless their order clearly objects
# What one topic, and all earlier topics together, pass on. So one odd topic changes no others,
# and a clear topic, or a few in a row, overrule the past.
_MOST_PASSED, _MOST_CARRIED = 3.0, 12.0
_MOST_DOUBT = 8.0  # against uneven lists: one real top-k topic in a hundred shows more
_USUAL_CORRELATION = 0.3  # of place and listings in top-k lists; 0.2 to 0.6 in seven real sets
_REALISED = 0.75  # of the predicted correlation: real experts do not all set their bar alike
_EXPERT = ["topic", "expert"]


def settle_unlisted(table: pl.DataFrame, coverage: pl.DataFrame | None = None) -> pl.DataFrame:
    """The long table with each `auto` replaced by `last` or `ignore`.

    The column `inferred` is true where `auto` became `last`. A topic draws on the evidence of
    earlier topics, and never of later ones.

    `coverage` (topic, expert, item) holds what experts could have named; those absent from it
    could name anything. A covered `last` list gets a row, tied last and with `listed` false, for
    each covered item that it leaves out, and has no opinion on the others.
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
    return table if coverage is None else _within(table, coverage)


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
    if coverage is not None:
        people, chances = _chances(rankings, coverage, people)
        is_open = people > 0
    evidence, is_uneven = _evidence(lists, people, chances)
    odds = _prior_odds(lists, people, chances, is_uneven)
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
    odds[length == 0] = -np.inf
    return odds


def _evidence(lists: Lists, people: Floats, chances: Floats) -> tuple[Floats, Mask]:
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
    freedom = panels.sum(rows.sizes - 1)
    squares = topics.sum(expected**2)
    reliability = 1 - 1 / np.maximum(dispersion, 1)
    signal = ratio(reliability * squares, freedom)
    noise = items.mean(1 - hazard * (hazard + margin), listings)
    predicted = _REALISED * np.sqrt(ratio(reliability * signal, signal + noise))
    predicted = np.where(is_uneven, predicted, np.maximum(predicted, _USUAL_CORRELATION))

    height = rows.spread((rows.sizes + 1) / 2) - lists.places
    height *= rows.spread(np.sqrt(12 / np.maximum(rows.sizes**2 - 1, 1)))
    heights = topics.sum(height**2)
    # Experts agree on an item, so its rows are not independent: Kish's design effect.
    named = np.bincount(lists.item)
    together = items.sum(lists.totals(height) ** 2) - heights
    agreement = ((together + 5) / (items.sum(named * (named - 1)) + 10)).clip(0, 1)
    variance = (1 - agreement) * squares + agreement * items.sum(lists.totals(expected) ** 2)
    scale = np.sqrt(squares * heights) * (squares > 1e-12 * freedom)
    seen = topics.sum(expected * height)
    evidence = ratio(predicted * scale * (seen - predicted * scale / 2), variance)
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


def _chances(rankings: Rankings, coverage: pl.DataFrame, people: Floats) -> tuple[Floats, Floats]:
    """The people of each list that leaves out some of its coverage; and who could name an item."""
    lists = rankings.lists
    items = pl.DataFrame({"topic": rankings.topics.gather(lists.items.owner)})
    items = items.with_columns(item=rankings.items).with_row_index("code")
    headers = rankings.headers.select(_EXPERT).with_row_index("owner").filter(people > 0)
    covered = coverage.select(*_EXPERT, "item").join(headers, _EXPERT)
    is_covered = np.bincount(covered["owner"], minlength=len(people)) > 0
    named = pl.DataFrame({"owner": lists.rows.owner, "code": lists.item}).cast(pl.UInt32)
    could = covered.join(items, ["topic", "item"]).select("owner", "code")
    could = could.vstack(named.filter(lists.rows.spread(is_covered))).unique()
    owner, code = could["owner"].to_numpy(), could["code"].to_numpy()
    people = people * (~is_covered | (np.bincount(owner, minlength=len(people)) > lists.rows.sizes))
    anything = lists.items.spread(lists.panels.sum(people * ~is_covered))
    return people, anything + np.bincount(code, people[owner], lists.n_items)


def _within(table: pl.DataFrame, coverage: pl.DataFrame) -> pl.DataFrame:
    """Give each `last` list of a covered expert a row, tied last, for each item left out."""
    is_covered = pl.col("is_covered") & (pl.col("unlisted") == "last")
    covered = coverage.select(_EXPERT).unique().with_columns(is_covered=True)
    table = table.join(covered, _EXPERT, how="left", maintain_order="left")
    key = [name for name in (*_EXPERT, "list") if name in table]
    named = table.filter(is_covered)
    lists = named.sort("confidence", "rank").unique(key, keep="last").drop("item")
    lists = lists.drop("rank").join(named.group_by(key).agg(pl.max("rank") + 1), key)
    items = table.filter(pl.col("confidence") > 0).select("topic", "item").unique()
    left_out = (
        lists.drop("score", strict=False)
        .join(coverage.select(*_EXPERT, "item").unique().join(items, ["topic", "item"]), _EXPERT)
        .join(named, [*key, "item"], how="anti")
        .sort(*key, "item")
    )
    table = pl.concat(
        [table.with_columns(listed=True), left_out.with_columns(listed=False)], how="diagonal"
    )
    unlisted = pl.when(is_covered).then(pl.lit("ignore")).otherwise("unlisted")
    return table.with_columns(unlisted=unlisted).drop("is_covered")
