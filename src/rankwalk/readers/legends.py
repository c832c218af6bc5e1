"""What a heading such as `Score (1-5, 1 = best)` says of its scale."""

import re
from functools import lru_cache

from rankwalk.readers.numbers import plain
from rankwalk.readers.words import meaning

_LIKED = r"(important|preferred|favou?rite.*)"
_GOOD = rf"(top|first)( choice)?|most|(most )?{_LIKED}"
_GOOD += r"|best|excellent|outstanding|exceptional|(very )?good"
_BAD = rf"worst|(very )?(poor|bad)|(bottom|last)( choice)?|least( {_LIKED})?"
_HIGH, _LOW = r"(very )?high(est)?( priority)?", r"(very )?low(est)?( priority)?"
_NO_LABEL = r"(?:to|of|out|and|n|max\w*|min\w*|weight|scale|days?|total|overall|final)\b"
_SAYS = ("=", "is", "being")
_NUMBER = r"(?<![\w.])((?:(?<![\d ])-)?(?:100|\d\d?))"
_ENTRY = re.compile(
    rf"((?<=[^\W\d]) )?{_NUMBER}( ?[=:(-] ?| is | being | )(?:the |your )?([^\W\d]+(?: [^\W\d]+)*)"
)
_WORD_FIRST = re.compile(rf"\b(?!{_NO_LABEL})([^\W\d]+) ?= ?(\d+)\b(?! ?=)")
_COMPARED = re.compile(
    r"\b(?:(high|larg|bigg)|low|small)\w*\W+(?:is\W+)?(?:(best|better)|wors[et])"
)
_RANGE = re.compile(
    r"(?:[(\[]|\b(?:score|rating|rank|scale) )(?:(-\d+|[01]) ?(?:-|to) ?\+?|out of |/ ?)"
    r"(\d{1,3}) ?(?:[)\],;:]|$)"
)


@lru_cache(maxsize=4096)
def stated_range(heading: str) -> tuple[int, int] | None:
    """The ends of `Score (1-10)` or `Score (out of 10)`."""
    found = _RANGE.search(plain(heading[-200:]))
    return (int(found[1] or 0), int(found[2])) if found else None


@lru_cache(maxsize=4096)
def directions(heading: str) -> frozenset[str]:
    """The roles that a legend allows: `score` if higher is better, `rank` if lower, both if unsure.

    There are none without a legend.
    """
    text = _WORD_FIRST.sub(r"\2=\1", plain(heading[-200:]))
    rises = {bool(high) == bool(good) for high, good in _COMPARED.findall(text)}
    # `High` praises a score, but not a risk.
    is_mark = meaning(heading).role in ("rank", "score")
    good, bad = (f"{_GOOD}|{_HIGH}", f"{_BAD}|{_LOW}") if is_mark else (_GOOD, _BAD)
    entries = [
        (int(number), re.sub(r" (to|and)$", "", label), link.strip() in _SAYS or not after_word)
        for after_word, number, link, label in _ENTRY.findall(text)
        if link.strip() in _SAYS or not _is_unit(label)
    ]
    labels = {  # `Judge 1 - Ann` has no legend
        number: label
        for number, label, is_legend in entries
        if is_legend or len(entries) > 1 or re.fullmatch(f"{good}|{bad}", label)
    }
    low = min([*labels, *(stated_range(heading) or [1])])
    for number in {min(labels), max(labels)} if labels else ():
        is_good, is_bad = (bool(re.fullmatch(each, labels[number])) for each in (good, bad))
        rises |= {is_good == (number > low)} if is_good or is_bad else {True, False}
    return frozenset("score" if each else "rank" for each in rises)


def _is_unit(label: str) -> bool:
    """As in `12 months` or `Round 1 score`."""
    return bool(re.match(_NO_LABEL, label) or meaning(label.partition(" ")[0]).role)
