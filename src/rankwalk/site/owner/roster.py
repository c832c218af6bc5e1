"""The experts, and their links."""

from io import BytesIO

from starlette.responses import Response

from rankwalk.errors import InputError
from rankwalk.readers import counted
from rankwalk.site import links
from rankwalk.site.visit import Visit
from rankwalk.workspace import panel
from rankwalk.writers import write_csv


def show(visit: Visit) -> Response:
    return visit.show("owner/experts", invited=links.invited(visit.workspace, visit.panel.experts))


def add(visit: Visit) -> Response:
    if not visit.lines("names"):
        raise InputError("type at least one name")
    new = [name for name in visit.lines("names") if not visit.panel.expert_named(name)]
    panel.add_experts(visit.workspace, [panel.Expert(name) for name in new])
    return visit.go("experts", f"Added {counted(len(new), 'expert')}.")


def replace(visit: Visit) -> Response:
    if visit.upload is None:
        raise InputError("choose a file first")
    panel.set_experts(visit.workspace, panel.read_table(visit.upload.content, visit.upload.name))
    return visit.go("experts", "The roster is replaced.")


def remove(visit: Visit) -> Response:
    links.revoke(visit.workspace, links.Holder(_named(visit)))
    panel.remove_expert(visit.workspace, _named(visit))
    return visit.go("experts", "The expert is off the roster.")


def invite(visit: Visit) -> Response:
    """Links for one expert or for all who have none. Only this answer ever shows them."""
    experts = visit.panel.experts
    if visit.typed("expert"):
        names = [_named(visit)]
    else:
        invited = links.invited(visit.workspace, experts)
        names = [name for name in experts if name not in invited]
    if not names:
        raise InputError("everyone has a link; make a new one for whoever needs it")
    table, csv = links.invite(visit.workspace, names, visit.site_url), BytesIO()
    write_csv(table, csv)
    return visit.show("owner/links", links=table.rows(), csv=csv.getvalue().decode())


def revoke(visit: Visit) -> Response:
    count = links.revoke(visit.workspace, links.Holder(_named(visit)))
    return visit.go("experts", f"Revoked {counted(count, 'link')}.")


def _named(visit: Visit) -> str:
    if (name := visit.typed("expert")) not in visit.panel.experts:
        raise InputError(f"{name!r} is not on the roster")
    return name
