"""The library's public functions: sources in, results out, without Prefect."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Unpack

import polars as pl

from rankwalk.errors import InputError
from rankwalk.methods import Consensus
from rankwalk.options import MethodName, Norm, Options, Unlisted, Weights
from rankwalk.request import Request

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from rankwalk.evaluation.backtest import Backtest


class ArrowTable(Protocol):
    """A table of polars, pandas or Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


TableSource = str | PathLike[str] | ArrowTable | pl.LazyFrame
Source = TableSource | Mapping[Any, Any] | Iterable[Any]
Columns = str | Iterable[str]


class Reading(TypedDict, total=False):
    """How files are read, where they do not say; docs/files.md describes each."""

    item: Columns
    rank: Columns
    score: Columns
    expert: Columns
    topic: Columns
    list: Columns
    confidence: Columns
    criterion: Columns
    side: Columns
    result: Columns
    ignore: Columns
    layout: str
    sheet: Columns
    sheets_are: str
    separator: str
    header: int
    not_ranked: Columns
    levels: str
    decimal: str
    confidence_scale: float
    criterion_weights: Mapping[str, float]
    repeats: str
    resent: str
    exact: bool
    aliases: Mapping[str, str]
    experts: Mapping[str, str]
    allowed: Iterable[str]
    confidences: Mapping[str, float]
    truth_reading: Mapping[str, Any]


class Settings(Reading, total=False):
    """The keywords of `combine` that the other functions take too."""

    method: MethodName
    weights: Weights | None
    unlisted: Unlisted
    top: int
    truth_delay: int
    pull: float
    restart: float
    rrf_k: float
    norm: Norm
    universe: int | None


def combine(
    source: Source,
    method: MethodName = "luce",
    weights: Weights | None = None,
    *,
    intervals: bool = False,
    top: int = Options.top,
    unlisted: Unlisted | None = None,
    truth: Source | None = None,
    truth_delay: int = Options.truth_delay,
    features: TableSource | None = None,
    unranked: bool = False,
    pull: float = Options.pull,
    restart: float = Options.restart,
    rrf_k: float = Options.rrf_k,
    norm: Norm = Options.norm,
    universe: int | None = None,
    **reading: Unpack[Reading],
) -> Consensus:
    """Merge experts' ranks, scores and pairs into one consensus for each topic.

    Args:
        source: A file, folder or URL, or several; `{expert: [items, best first]}`, where an inner
            list is a tie; or a polars, pandas or Arrow table with the columns `expert`, `item` and
            `rank` or `score`, or `winner` and `loser`, and maybe `topic` and `confidence`.
        method: `luce`, a Markov chain for Luce's choice model [1], suits most uses. The others are
            `plackett_luce`, `walk`, `mc1` to `mc4` [2], `mean`, `percentile`, `median`, `borda`,
            `copeland`, `kemeny`, `rra`, `rrf`, `combsum` and `combmnz`.
        weights: `learned` from agreement and any track record, or `given`: confidence times count.
            By default `luce` learns them, except for counted ballots.
        intervals: Add a 90% range of ranks (`rank_low`, `rank_high`) and `top_chance`.
        top: How many items make the top.
        unlisted: What a list says of the items that it leaves out: nothing (`ignore`), that they
            are worse (`last`), or whichever the lists bear out (`auto`, the default).
        truth: Outcomes, as a source with `topic`, `item` and `value`. A topic's weights draw on
            those of earlier topics, never on one that it shares.
        truth_delay: How many topics late an outcome arrives.
        features: A file or table with `item`, maybe `topic`, and numeric columns. The consensus
            learns what they say about an item, which helps thinly covered items most.
        unranked: Also place the items that only `features` has. They get 0 `experts`.
        pull: The draw toward an average item in `luce` and `plackett_luce`.
        restart: The chance of a jump in `walk` and `mc1` to `mc4`.
        rrf_k: The k of `rrf`, which gives an item 1 / (k + rank).
        norm: How `combsum` and `combmnz` scale each list: `min-max`, `max`, `sum`, `z-score`,
            `rank` or `none`.
        universe: For `rra`, the number of items that the lists were chosen from.
        **reading: Needed only for an ambiguous file, whose error names them: the columns `item`,
            `rank`, `score`, `expert`, `topic` and `confidence`, and the others of docs/files.md.
            `truth_reading` holds the same for the truth.

    Returns:
        A `Consensus` of polars tables: `ranking` (`topic`, `item`, `rank`, `score`, `experts`),
        `experts` (each one's `weight` and `agreement`) and `topics`; and its `notes`.

    Raises:
        InputError: The input is broken or ambiguous. The text names the file, row and cure.

    Example:
        >>> lists = {"ada": ["Oslo", "Rome", "Lima"], "bruno": ["Oslo", "Lima"]}
        >>> combine(lists).ranking["item"].to_list()
        ['Oslo', 'Rome', 'Lima']

    References:
        [1] Maystre and Grossglauser (2015), Fast and accurate inference of Plackett-Luce models.
        [2] Dwork, Kumar, Naor and Sivakumar (2001), Rank aggregation methods for the web.
    """
    request = Request.of(
        source, truth, method=method, weights=weights, top=top, unlisted=unlisted,
        truth_delay=truth_delay, features=features, unranked=unranked, pull=pull, restart=restart,
        rrf_k=rrf_k, norm=norm, universe=universe, **reading,
    )  # fmt: skip
    return request.solve(intervals)


def backtest(
    source: Source,
    truth: Source | None = None,
    *,
    methods: Iterable[MethodName] | None = None,
    features: TableSource | None = None,
    groups: TableSource | Mapping[str, str] | None = None,
    **settings: Unpack[Settings],
) -> "Backtest":
    """Compare methods on a history: each topic is merged with what was known before it.

    Args:
        source: The lists, as for `combine`.
        truth: The outcomes. Without them, each expert's lists are predicted from the others'.
        methods: Those to compare, beside the chosen one and a plain average. By default, all that
            are quick.
        features: As for `combine`. The chosen method is then also scored without them.
        groups: `{item: group}`, or a file or table with `item` and `group`, for `by_group`.
        **settings: As for `combine`.

    Returns:
        A `Backtest`: `summary` has each method's Spearman, its `gain` over a plain average with a
        95% interval, and a `verdict`; also `by_topic`, `by_group`, `consensus` and `notes`.

    Example:
        >>> from rankwalk import simulate_panel
        >>> panel = simulate_panel(items=40, experts=12, topics=8, spoiled=0.3)
        >>> backtest(panel.table, panel.truth, methods=[]).summary["method", "verdict"].row(0)
        ('luce', 'better')
    """
    return Request.of(source, truth, features=features, groups=groups, **settings).backtest(methods)


def influence(
    source: Source,
    *,
    truth: Source | None = None,
    features: TableSource | None = None,
    **settings: Unpack[Settings],
) -> pl.DataFrame:
    """Solve each topic again without each expert in turn, and say how its `top` would change.

    The arguments are those of `combine`.

    Returns:
        A row for each topic and expert, the most decisive first: `changes_top`, with the items
        that would have entered (`enters`) and left (`leaves`); `changes_first`, with the new
        `first`; `moved` and `largest_move`.

    Example:
        >>> lists = {"ada": ["A", "B"], "bruno": ["B", "A"], "chen": ["A", "B"]}
        >>> influence(lists, top=1).filter("changes_first")["expert"].to_list()
        ['ada', 'chen']
    """
    from rankwalk.evaluation.influence import influence

    request = Request.of(source, truth, features=features, **settings).prepared()
    return influence(request.table, request.solve(), request.options)


def similarity(source: Source, **settings: Unpack[Settings]) -> pl.DataFrame:
    """How closely each two experts of a topic agree. The arguments are those of `combine`.

    Returns:
        For `expert` and `other`: the number of `shared` items, the `correlation` of their places,
        and whether the two are `near_identical`.

    Example:
        >>> similarity({"ada": ["A", "B", "C"], "bruno": ["C", "B", "A"]})["correlation"].item()
        -1.0
    """
    from rankwalk.evaluation.similarity import similarity

    return similarity(Request.of(source, **settings).table)


def transition_matrix(
    source: Source, *, truth: Source | None = None, **settings: Unpack[Settings]
) -> "tuple[csr_array[Any], list[str]]":
    """The steps of `walk` on one topic. The arguments are those of `combine`.

    Returns:
        A SciPy matrix, and the items in the order of its rows and columns. A row sums to 1, or to
        0 for an item that no list puts above another. The jumps would fill every cell, and are
        left out.

    Example:
        >>> matrix, items = transition_matrix({"ada": ["A", "B", "C"]})
        >>> matrix.toarray()[items.index("A")].tolist()
        [0.0, 0.5, 0.5]
    """
    from rankwalk.chain.pairs import transitions
    from rankwalk.methods.weights import weigh

    settings["method"] = "walk"
    request = Request.of(source, truth, **settings)
    rankings = request.rankings()
    if len(rankings.topics) > 1:
        raise InputError(f"a matrix is of one topic, and these lists have {len(rankings.topics):,}")
    weight = weigh(rankings, request.options)[0]
    return transitions(rankings.lists, weight), rankings.items.to_list()
