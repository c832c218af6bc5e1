"""What a column's name says about its contents."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

# A name with words of several roles has the first of those roles: "analyst rank" is a rank.
# Within a role, the earlier word is the better sign. docs/files.md lists these; a test compares.
VOCABULARY = {
    "note": "note comment remark reason rationale description thesis why url link kommentar "
    "bemerkung",
    "confidence": "confidence konfidenz confiance confianza confianca",
    "conflict": "conflict coi recused",
    "rank": "rank ranking ranked rk rnk position pos place placing placement standing order "
    "priority prio preference seed finish rang platz platzierung rangfolge reihenfolge "
    "classement rango puesto posicion posicao posizione classifica plaats plassering plats "
    "miejsce ранг место 排名 名次 順位 순위",
    "summary": "mean average avg median trimmed stdev dev std sd sum consensus",
    "score": "score value point pts rating grade marks star vote relevance return outcome actual "
    "recommendation verdict punkte punktzahl bewertung wert puntos puntuacion pontos punteggio "
    "оценка балл 得分 分数",
    "weight": "weight conf conviction certainty",
    "count": "count",
    "unlisted": "unlisted",
    "criterion": "criterion criteria aspect dimension",
    "expert": "expert analyst judge voter respondent rater ranker reviewer annotator assessor "
    "panelist panellist participant juror evaluator forecaster worker response ballot experte "
    "analyste analista experto juge эксперт",
    "topic": "topic query qid thema",
    "survey": "timestamp progress duration finished status latitude longitude ip channel language "
    "recipient collector start end completion recorded submitted modified",
    "source": "email username user source system model method run author member person who",
    "period": "week date month quarter period round question task wk woche datum",
    "year": "year season",
    "fact": "price cap volume amount budget cost salary age size bye time seconds minutes hours",
    "item": "item ticker symbol isin candidate option alternative company stock security asset "
    "fund product project proposal application paper submission applicant university institution "
    "school player driver contestant title film movie song book doc docid docno document gene "
    "entity object entry pick choice brand team city country unternehmen firma aktie titel "
    "entreprise societe empresa azienda компания 公司",
    "name": "name nom nombre nome naam navn namn nazwa bezeichnung название имя 名称 名前 이름",
    "list": "list",
    "index": "# no nr num number index idx row unnamed",
    "id": "id code key",
}
# What panels and referees mark. A heading of these words alone names a criterion.
_CRITERIA = (
    "novelty originality innovation creativity significance importance impact merit excellence "
    "quality feasibility soundness rigor rigour correctness validity methodology approach clarity "
    "presentation readability reproducibility implementation execution sustainability usefulness"
)
CRITERIA = frozenset(_CRITERIA.split())
_BESIDE_CRITERIA = {"and", "scientific", "technical", "broader", "intellectual", "potential"}
BARE_NUMBER = "number given"  # heads numbers that came without a name: ranks, or scores
NESTED_KEYS = ("outer key", "inner key")  # of `{key: {key: {item: score}}}`
_FILLERS = frozenset(
    {"the", "of", "my", "our", "your", "final", "overall", "total", "level", "full", "address"}
    | {"interest"}
)
_PAST = frozenset(
    {"previous", "prev", "last", "prior", "old", "change", "chg", "delta", "diff", "move", "lw"}
)
_ALONE = {"total": "summary", "overall": "score"}  # beside other words these are fillers
_QUALIFIERS = ("name", "index", "id")
_WORDS = {
    word: (order, position, role)
    for order, (role, words) in enumerate(VOCABULARY.items())
    for position, word in enumerate(words.split())
}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
ORDINALS = {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
SCALES = (
    "strong buy=conviction buy>buy=outperform=overweight=accumulate>hold=neutral=market perform"
    "=equal weight>sell=underperform=underweight=reduce>strong sell",
    "strong accept>accept>weak accept>borderline=marginal>weak reject>reject>strong reject",
    "outstanding=exceptional>excellent>very good>good>average=satisfactory>fair>poor=bad>very poor",
    "strongly agree>agree>somewhat agree>neutral=neither agree nor disagree>somewhat disagree"
    ">disagree>strongly disagree",
    "very high>high>medium=moderate>low>very low",
)
TRUTH_WORDS = ("truth", "truths", "outcome", "outcomes", "result", "results", "actual", "actuals")
NO = frozenset({"", "no", "n", "false", "f", "0", "none", "-", "n/a", "nein", "non"})
YES = frozenset({"yes", "y", "true", "t", "1", "x", "ja", "oui"})
SIDES = {"long": 1.0, "l": 1.0, "buy": 1.0, "short": -1.0, "s": -1.0, "sell": -1.0}
CONFIDENCE_LABEL = re.compile(r"(?i)(?:my )?confidence(?: level)?(?: \([^)]{0,30}\))?:?")


class Fit(IntEnum):
    """How surely a name means its role."""

    OWN = 0  # the role's own name: "rank"
    SYNONYM = 1  # "Position", "Analyst name"
    LOOSE = 2  # among other words: "world_rank", but also "Mexico City"
    NONE = 3


class Meaning(NamedTuple):
    fit: Fit = Fit.NONE
    priority: int = 0
    role: str | None = None


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A name without the differences of case and spacing that nobody means."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced)).casefold()
    return tuple(re.findall(r"[^\W\d_]+|\d+|#", unicodedata.normalize("NFC", plain)))


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning:
    """The role that a column of this name has, if any."""
    parts = _main_words(name)
    known = [_WORDS.get(word) or _WORDS.get(_singular(word)) for word in parts]
    found = sorted(filter(None, known))
    if _PAST.intersection(parts) and (not found or found[0][2] in ("rank", "score", "period")):
        return Meaning(Fit.LOOSE, 0, "past")
    if not found:
        role = _ALONE.get(" ".join(parts))
        return Meaning(Fit.SYNONYM, 0, role) if role else Meaning()
    _, priority, role = found[0]
    if parts == (role,):
        return Meaning(Fit.OWN, priority, role)
    is_synonym = all(
        entry[2] in (role, *_QUALIFIERS) if entry else word in _FILLERS
        for word, entry in zip(parts, known, strict=True)
    )
    return Meaning(Fit.SYNONYM if is_synonym else Fit.LOOSE, priority, role)


def is_criterion(name: str) -> bool:
    """`Novelty (1-5)`, `Scientific merit` or `Criterion 2`, but not `Impact factor`."""
    own = {_singular(word) for word in _main_words(name) if not word.isdecimal()} - _BESIDE_CRITERIA
    return bool(own) and own <= {"criterion", "criteria", *map(_singular, CRITERIA)}


def _main_words(name: str) -> tuple[str, ...]:
    return words(re.sub(r"(?<=\S)\s*[(\[].*", "", name[:200], flags=re.DOTALL))


def _singular(word: str) -> str:
    return f"{word[:-3]}y" if word.endswith("ies") and word != "movies" else word.removesuffix("s")


def role_of(name: object) -> str | None:
    """The role that a whole name stands for."""
    found = meaning(str(name))
    return found.role if found.fit < Fit.LOOSE else None
