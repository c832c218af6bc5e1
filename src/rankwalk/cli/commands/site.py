"""The command that makes and revokes personal links to the site."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from rankwalk.cli.commands.orchestration import workspace_command
from rankwalk.errors import InputError

_USUAL_URL = "http://127.0.0.1:4300"  # of `serve` with no flags


def register(add_command: Callable[..., ArgumentParser]) -> None:
    parser = workspace_command(add_command, "invite", invite, "make personal links to the site")
    whom = parser.add_mutually_exclusive_group()
    whom.add_argument("--expert", action="append", metavar="NAME", help="only for this expert")
    whom.add_argument("--owner", action="store_true", help="only for the owner")
    whom.add_argument("--revoke", action="append", metavar="NAME", help="end an expert's links")
    whom.add_argument("--revoke-owner", action="store_true", help="end the owner's links")
    parser.add_argument("--url", help="the site's address (default: where `serve` last ran it)")


def invite(arguments: Namespace) -> None:
    from rankwalk.cli.output import tell
    from rankwalk.readers import counted
    from rankwalk.site import links
    from rankwalk.workspace import site_address
    from rankwalk.workspace.panel import load_panel
    from rankwalk.workspace.paths import Workspace
    from rankwalk.writers import write_csv

    workspace = Workspace.at(arguments.workspace)
    if arguments.revoke or arguments.revoke_owner:
        names = arguments.revoke or [None]
        ended = {name: links.revoke(workspace, links.Holder(name)) for name in names}
        tell([f"Revoked {counted(sum(ended.values()), 'link')}."])
        if unknown := [name for name, count in ended.items() if name and not count]:
            raise InputError(f"{unknown[0]!r} holds no link; spell the name as the roster does")
        return

    url = site_address.checked(arguments.url or site_address.recorded(workspace) or _USUAL_URL)
    if arguments.owner:
        print(links.issue(workspace, links.OWNER, url))
        return
    roster = load_panel(workspace).experts
    if strangers := [name for name in arguments.expert or () if name not in roster]:
        raise InputError(f"{strangers[0]!r} is not on the roster")
    write_csv(links.invite(workspace, arguments.expert or roster, url), sys.stdout.buffer)
    sys.stdout.flush()
    if not roster:
        tell(["The roster is empty. Add the experts on the site, or in experts.csv."])
    elif links.is_local(url):
        tell(["These links work only on this machine; --url gives the site's public address."])
    if not arguments.expert:  # apart from the table, so that a mail merge cannot send it
        tell([f"The owner's link: {links.issue(workspace, links.OWNER, url)}"])
