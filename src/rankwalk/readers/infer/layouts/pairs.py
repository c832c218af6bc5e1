"""A row compares two items: `winner,loser`; two names and a result; or two names and two scores."""

from itertools import combinations

from rankwalk.errors import InputError
from rankwalk.readers.infer.columns import Column, share_names, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.infer.marks import levels_of
from rankwalk.readers.infer.owners import find_confidence
from rankwalk.readers.numbers import is_number, parse_either
from rankwalk.readers.spec import Part, Question, Spec
from rankwalk.readers.words import NO, YES, Fit, key, words

_WINNERS = {"winner", "won", "chosen", "preferred", "better", "win"}
_LOSERS = {"loser", "lost", "rejected", "worse", "not", "lose", "loss"}
_RESULTS = _WINNERS | {"result", "outcome", "choice", "preference", "label", "selected", "ftr"}
_SIDES = ("a 1 left first home white x", "b 2 right second away black y")
_DRAWS = ("tie", "tied", "draw", "d", "both", "neither", "equal", "same", "=", "tie (bothbad)")
_RESULT_WORDS = {"1-0": 1.0, "0-1": -1.0, "1/2-1/2": 0.0, "h": 1.0} | dict.fromkeys(_DRAWS, 0.0)
_WIDEST = 60


def propose(draft: Draft) -> Spec | None:
    is_told = draft.options.layout == "pairs" or "result" in draft.keys
    if not is_told and (draft.options.layout or draft.items or len(draft.free) > _WIDEST):
        return None
    if (
        "result" not in draft.keys
        and not draft.marks
        and (pair := draft.items or _winner_and_loser(draft))
    ):
        draws = [
            each
            for each in draft.free
            if key(each.label) in ("draw", "tie", "tied", "is draw", "is tie")
        ]
        if not draws:
            return _spec(draft, pair, [{"rank": "1"}, {"rank": "2"}])
        draft.assign("result", draws[:1])
        return _spec(draft, pair, levels=dict.fromkeys(NO, 1.0) | dict.fromkeys(YES, 0.0))
    results = draft.keys.get("result") or [c for c in draft.free if _RESULTS & set(words(c.label))]
    if not is_told and not results and len(draft.free) < 4:  # two names and two scores
        return None
    for pair in [draft.items] if draft.items else _opponents(draft, results):
        if scores := draft.marks or _scores(draft, pair):
            role = "rank" if draft.options.rank else "score"
            return _spec(draft, pair, [{role: [column.index]} for column in scores])
        for result in results:
            if (levels := _levels(draft, pair, result)) is not None:
                draft.assign("result", [result])
                return _spec(draft, pair, levels=levels)
    if is_told:
        raise InputError(
            f"name a pair's columns with --item twice and --result; {draft.overview()}"
        )
    return None


def _spec(
    draft: Draft, pair: list[Column], marks: list[Part] | None = None, **more: object
) -> Spec:
    if len(pair) != 2 or len(marks or pair) != 2:
        raise InputError("a pair takes two columns of items, and a result or two scores")
    draft.take(pair)
    if "expert" not in draft.keys:
        judges = draft.of_role("source", fit=Fit.SYNONYM)
        draft.assign(
            "expert", [c for c in judges if words(c.label)[0] in ("user", "username", "email")][:1]
        )
    find_confidence(draft, row_is_list=True)
    parts = [{"item": [c.index]} | mark for c, mark in zip(pair, marks or [{}, {}], strict=True)]
    return draft.spec("pairs", parts, row_is_list=True, **more)


def _winner_and_loser(draft: Draft) -> list[Column]:
    """Of `winner_id`, `winner_name` and `winner_age`, the name."""
    named = [(column, set(words(column.label))) for column in draft.free]
    found = [
        [winner, loser]
        for winner, own in named
        if own & _WINNERS and not own & _LOSERS
        for loser, other in named
        if other & _LOSERS and own - _WINNERS == other - _LOSERS - _WINNERS
    ]
    found = [pair for pair in found if pair[0].role in (None, "item", "name", "id", "source")]
    # Numbers under `Won` and `Lost` are a team's tallies.
    found = [pair for pair in found if pair[0].is_text or "winner" in words(pair[0].label)]
    return min(found, key=lambda pair: (pair[0].is_numeric, -len(pair[0].words)), default=[])


def _opponents(draft: Draft, results: list[Column]) -> list[list[Column]]:
    """Two columns that draw on the same names, of which a row never holds just one twice."""
    columns = [
        c for c in draft.free if c.role not in ("rank", "score") and c not in results and c.words
    ]
    found = [
        [first, second]
        for first, second in combinations(columns, 2)
        if first.is_numeric == second.is_numeric
        and (_are_sides(first, second) or (first.is_text and share_names([first, second])))
        and (results or draft.repeats(first) + draft.repeats(second))
        and 4 * (first.hashes == second.hashes).sum() < len(first.hashes)
    ]
    return sorted(found, key=lambda pair: (pair[0].is_numeric, not share_names(pair)))


def _are_sides(first: Column, second: Column) -> bool:
    one, other = (set(words(column.label)) for column in (first, second))
    return [*one - other, *other - one] in map(list, zip(*map(str.split, _SIDES), strict=True))


def _scores(draft: Draft, pair: list[Column]) -> list[Column]:
    """`home_score` and `away_score`, for `home_team` and `away_team`."""
    one, other = (set(words(column.label)) for column in pair)
    scores = [c for c in draft.free if c.is_numeric and c not in pair]
    scores = [c for c in scores if c.role == "score" or {"goals", "winner"} & set(words(c.label))]
    found = [
        [c for c in scores if own and own <= set(words(c.label))]
        for own in (one - other, other - one)
    ]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else []


def _levels(draft: Draft, pair: list[Column], result: Column) -> dict[str, float] | None:
    """What each word of a result says for the first item; None if the column is no result."""
    if draft.options.levels:
        levels = levels_of(draft, [result])
        return {word: level - (1 + max(levels.values())) / 2 for word, level in levels.items()}
    levels = _RESULT_WORDS.copy()
    for column, side, lead in zip(pair, _SIDES, (1.0, -1.0), strict=True):
        levels |= dict.fromkeys(
            [*side.split(), column.label.casefold(), "_".join(words(column.label))], lead
        )
    if "h" in result.words:  # home, draw, away
        levels["a"] = -1.0
    rows = zip(result.sample, *(column.sample for column in pair), strict=True)
    strange = {cell.casefold() for cell, *names in rows if cell and cell not in names}
    if strange and result.is_numeric and len(result.words) <= 5:
        order = sorted(filter(is_number, result.words), key=parse_either)
        ways = [["1", "0", "2"]] * (order == ["0", "1", "2"]) + [order[::-1], order]
        if order != ["1", "2"] and not strange <= _RESULT_WORDS.keys():
            cause = f"any number in {titles([result])} may be a win for {titles(pair[:1])}"
            raise Question(cause, ({"levels": ">".join(way)} for way in ways))
    is_result = 2 * len(strange - levels.keys()) < len(result.words) or "result" in draft.keys
    return levels if is_result else None
