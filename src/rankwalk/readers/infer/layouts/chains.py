"""One cell holds a whole list: `A > B = C`, or `A;B;C` in a survey's column."""

import re
from typing import Any

from rankwalk.readers.infer.columns import Column, titles
from rankwalk.readers.infer.draft import Draft
from rankwalk.readers.infer.owners import find_respondents
from rankwalk.readers.spec import Question, Spec
from rankwalk.readers.words import Fit

SIGNED = r"(?P<expert>[^>=:,;]+):\s(?P<item>.*)"  # `ada: A > B`
_MARKS = (">", ";", "|", ",")


def propose(draft: Draft) -> Spec | None:
    if draft.options.layout or len(draft.items) > 1 or draft.marks:
        return None
    if any(each.is_numeric for each in draft.of_role("rank", "score")):
        return None
    has_items = draft.of_role("item", fit=Fit.SYNONYM)
    candidates = draft.items or (draft.of_role("item", "rank") if has_items else draft.texts())
    found = [each for each in candidates if marks_of(each.filled, each.role == "rank")]
    if len(found) > 1:
        answers = (draft.answer("item", column) for column in found)
        raise Question(f"{titles(found)} each hold whole lists", answers)
    return _spec(draft, *draft.take(found)) if found else None


def marks_of(cells: list[str], is_ranking: bool = False) -> dict[str, Any]:
    """The fields of a spec that split such cells; none if they are only names with a mark."""
    mark = next((m for m in _MARKS if 2 * sum(m in cell[1:] for cell in cells) > len(cells)), None)
    if not mark:
        return {}
    signed = [re.fullmatch(SIGNED, cell) for cell in cells]
    texts = [found["item"] for found in signed if found] if all(signed) else cells
    lists = [list(map(str.strip, re.split(f"[{mark}=]", text))) for text in texts]
    firsts, others = {names[0] for names in lists}, {name for names in lists for name in names[1:]}
    is_shuffled = 4 * len(firsts & others) >= len(firsts)  # as the parts of names are not
    if not (is_shuffled or is_ranking or (mark == ">" and (all(signed) or len(set(texts)) == 1))):
        return {}
    pattern, tie_mark = SIGNED if all(signed) else None, "=" if mark == ">" else None
    return {"row_is_list": True, "pattern": pattern, "order_mark": mark, "tie_mark": tie_mark}


def _spec(draft: Draft, column: Column) -> Spec:
    find_respondents(draft)
    marks = marks_of(column.filled, is_ranking=True)
    return draft.spec("chains", [{"item": [column.index]}], **marks)
