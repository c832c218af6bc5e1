"""The owner's rounds: who has submitted, the consensus so far, assigning and closing."""

from collections import Counter
from functools import partial

from starlette.exceptions import HTTPException
from starlette.responses import Response

from rankwalk.errors import InputError
from rankwalk.readers import counted
from rankwalk.report.published import topic_report
from rankwalk.site import links
from rankwalk.site.owner import files
from rankwalk.site.results import ranking_of
from rankwalk.site.visit import Visit
from rankwalk.workspace import panel


def show_all(visit: Visit) -> Response:
    rounds = [visit.panel.round(topic) for topic in reversed(panel.topics(visit.workspace))]
    running = [each for each in rounds if each.topic in visit.panel.rounds and not each.closed]
    return visit.show(
        "owner/rounds",
        running=[(each, panel.attendance(visit.workspace, each.topic)) for each in running],
        closed=[each for each in rounds if each.closed],
        folders=[each for each in rounds if each.topic not in visit.panel.rounds],
        invited=links.invited(visit.workspace, visit.panel.experts),
        **files.troubles(visit.workspace),
    )


def show(visit: Visit) -> Response:
    round_ = asked_round(visit)
    closings = enumerate(visit.panel.closings, 1)
    return visit.show(
        "owner/round",
        round=round_,
        items=visit.panel.items_of(round_.topic).height,
        attendance=panel.attendance(visit.workspace, round_.topic),
        loads=Counter(visit.panel.assigned([round_.topic])["expert"]),
        ranking=ranking_of(visit.workspace, round_),
        closings=[(number, each) for number, each in closings if each.topic == round_.topic],
        **files.troubles(visit.workspace, round_.topic),
    )


def assign(visit: Visit) -> Response:
    plan = panel.assign_round(visit.workspace, asked_round(visit).topic, visit.whole_number("load"))
    if plan.is_empty():
        raise InputError("nobody can take more items before they have submitted")
    notice = f"Assigned items to {counted(plan['expert'].n_unique(), 'expert')}."
    return visit.go("round", notice, topic=visit.topic)


def close(visit: Visit) -> Response:
    panel.close(visit.workspace, asked_round(visit).topic, partial(topic_report, visit.workspace))
    return visit.go("round", "The round is closed and its result is frozen.", topic=visit.topic)


def reopen(visit: Visit) -> Response:
    panel.reopen(visit.workspace, asked_round(visit).topic, visit.typed("reason"))
    return visit.go("round", "The round is reopened, on the record.", topic=visit.topic)


def asked_round(visit: Visit) -> panel.Round:
    if visit.topic not in panel.topics(visit.workspace):
        raise HTTPException(404, "There is no such round.")
    return visit.panel.round(visit.topic)
