"""An expert's rounds, and one round with its receipt and its result."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from rankwalk.site.results import ranking_of
from rankwalk.site.visit import Visit
from rankwalk.workspace import panel


def show_all(visit: Visit) -> Response:
    rounds = list(visit.panel.rounds.values())
    due = [
        {
            "round": each,
            "items": visit.panel.items_for(visit.expert, each.topic).height,
            "is_owed": panel.owes(visit.workspace, visit.expert, each.topic),
        }
        for each in rounds
        if each.is_open
    ]
    past = [each for each in reversed(rounds) if not each.is_open]
    return visit.show("expert/rounds", due=due, past=past)


def show(visit: Visit) -> Response:
    round_ = asked_round(visit)
    return visit.show(
        "expert/round",
        round=round_,
        receipt=panel.submission(visit.workspace, visit.expert, round_.topic),
        ranking=ranking_of(visit.workspace, round_) if round_.consensus_is_visible else None,
    )


def withdraw(visit: Visit) -> Response:
    panel.withdraw(visit.workspace, visit.expert, asked_round(visit).topic)
    return visit.go("round", "Your list is withdrawn and no longer counts.", topic=visit.topic)


def asked_round(visit: Visit) -> panel.Round:
    """Experts see only the topics that the owner opened as rounds."""
    if visit.topic not in visit.panel.rounds:
        raise HTTPException(404, "There is no such round.")
    return visit.panel.rounds[visit.topic]
