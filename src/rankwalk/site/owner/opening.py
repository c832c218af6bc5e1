"""The form that opens a round, or changes one."""

from datetime import UTC, datetime
from typing import cast
from zoneinfo import ZoneInfo

from starlette.responses import Response

from rankwalk.errors import InputError
from rankwalk.site.expert.answers import number
from rankwalk.site.owner.rounds import asked_round
from rankwalk.site.visit import Visit
from rankwalk.workspace import panel
from rankwalk.workspace.panel.rounds import Answer


def show(visit: Visit) -> Response:
    round_ = asked_round(visit) if visit.topic else None
    items = visit.panel.items_of(visit.topic).height
    return visit.show("owner/settings", round=round_, items=items)


def save(visit: Visit) -> Response:
    topic = asked_round(visit).topic if visit.topic else visit.typed("name")
    if not visit.topic and visit.panel.round(topic).topic in visit.panel.rounds:
        raise InputError(f"there is a round {topic!r} already; choose another name")
    answer, deadline = visit.typed("answer"), _deadline(visit)
    scale = None
    if answer == "scores" and (visit.typed("lowest") or visit.typed("highest")):
        low, high = (number(visit.typed(end), f"the {end} score") for end in ("lowest", "highest"))
        scale = low, high
    file = visit.upload
    items = panel.read_table(file.content, file.name) if file else visit.lines("items") or None
    if items is None and answer != "order" and visit.panel.items_of(topic).is_empty():
        raise InputError(f"a round of {answer} needs its items; type them or choose a file")
    panel.open_round(
        visit.workspace,
        topic,
        deadline,
        cast(Answer, answer),  # checked there
        show_consensus="show_consensus" in visit.form,
        scale=scale,
        instructions=visit.typed("instructions").replace("\r\n", "\n"),
        items=items,
    )
    return visit.go("round", "Saved. Experts see the round through their links.", topic=topic)


def _deadline(visit: Visit) -> datetime | None:
    if not (text := visit.typed("deadline")):
        return None
    try:
        zone = ZoneInfo(visit.typed("zone") or "UTC")
        return datetime.fromisoformat(text).replace(tzinfo=zone).astimezone(UTC)
    except (ValueError, KeyError, OSError, OverflowError):
        raise InputError(f"the deadline must be a date and a time, not {text!r}") from None
