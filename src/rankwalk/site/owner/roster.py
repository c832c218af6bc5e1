"""The experts, and their links."""

from collections.abc import Iterable
from io import BytesIO

from starlette.exceptions import HTTPException
from starlette.responses import Response

from rankwalk.errors import InputError
from rankwalk.readers import counted
from rankwalk.site import links
from rankwalk.site.visit import Visit
from rankwalk.workspace import panel
from rankwalk.writers import write_csv


def show_all(visit: Visit) -> Response:
    return visit.show("owner/experts", invited=links.invited(visit.workspace, visit.panel.experts))


def add(visit: Visit) -> Response:
    new = [name for name in visit.lines("names") if not visit.panel.expert_named(name)]
    panel.add_experts(visit.workspace, [panel.Expert(name) for name in new])
    return visit.go("experts", f"Added {counted(len(new), 'expert')}.")


def replace(visit: Visit) -> Response:
    file = visit.require_upload()
    panel.set_experts(visit.workspace, panel.read_table(file.content, file.name))
    return visit.go("experts", "The roster is replaced.")


def invite_all(visit: Visit) -> Response:
    return _new_links(visit, visit.panel.experts)


def invite_new(visit: Visit) -> Response:
    invited = links.invited(visit.workspace, visit.panel.experts)
    return _new_links(visit, [name for name in visit.panel.experts if name not in invited])


def show(visit: Visit) -> Response:
    expert = _asked_expert(visit)
    has_link = bool(links.invited(visit.workspace, [expert.name]))
    return visit.show("owner/expert", expert=expert, has_link=has_link)


def save(visit: Visit) -> Response:
    expert = panel.Expert(
        _asked_expert(visit).name,
        other_names=tuple(visit.lines("other_names")),
        covers=tuple(visit.lines("covers")),
        conflicts=tuple(visit.lines("conflicts")),
        load=visit.whole_number("load"),
    )
    panel.add_experts(visit.workspace, [expert])
    return visit.go("experts", "Saved.")


def invite(visit: Visit) -> Response:
    return _new_links(visit, [_asked_expert(visit).name])


def revoke(visit: Visit) -> Response:
    count = links.revoke(visit.workspace, links.Holder(_asked_expert(visit).name))
    return visit.go("experts", f"Revoked {counted(count, 'link')}.")


def remove(visit: Visit) -> Response:
    name = _asked_expert(visit).name
    links.revoke(visit.workspace, links.Holder(name))
    panel.remove_expert(visit.workspace, name)
    return visit.go("experts", "The expert is off the roster.")


def _new_links(visit: Visit, names: Iterable[str]) -> Response:
    """Only this answer ever shows them."""
    table, csv = links.invite(visit.workspace, names, visit.site_url), BytesIO()
    if table.is_empty():
        raise InputError("nobody lacks a link")
    write_csv(table, csv)
    is_local = links.is_local(visit.site_url)
    return visit.show("owner/links", links=table, csv=csv.getvalue().decode(), is_local=is_local)


def _asked_expert(visit: Visit) -> panel.Expert:
    if not (expert := visit.panel.experts.get(visit.request.query_params.get("name", ""))):
        raise HTTPException(404, "There is no such expert on the roster.")
    return expert
