"""The commands on a workspace that need no Prefect: init, submit and status."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from rankwalk.cli.commands.orchestration import workspace_command


def register(add_command: Callable[..., ArgumentParser]) -> None:
    workspace_command(add_command, "init", init, "make an empty workspace")

    parser = workspace_command(
        add_command, "submit", submit, "check a file and put it in the inbox"
    )
    parser.add_argument("file", metavar="FILE", help="a path or a URL")
    parser.add_argument("--topic", help="the only topic that it holds for; its subfolder")
    parser.add_argument("--expert", help="the only expert that it holds for; its name")

    parser = workspace_command(add_command, "status", status, "show the latest consensus")
    parser.add_argument("--topic", help="show this topic, in full")


def init(arguments: Namespace) -> None:
    from rankwalk.workspace.creating import create

    workspace = create(arguments.workspace)
    print(f"Put one file for each expert into {workspace.inbox}, in a subfolder for each topic.")
    print(f"Then: rankwalk run {arguments.workspace}")
    print("Or run a panel on the site: `rankwalk serve`, with a link from `invite --owner`.")


def submit(arguments: Namespace) -> None:
    from rankwalk.cli.output import printable, tell
    from rankwalk.workspace import submitting
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    place, found = submitting.submit(workspace, arguments.file, arguments.topic, arguments.expert)
    tell(found.notes)
    lists = found.table.n_unique(["topic", "expert"])
    print(printable(f"Placed {place} (lists: {lists:,}, rows: {found.table.height:,})."))
    if found.is_late:
        print("It is late: it is kept, but counts only if the deadline is moved.")


def status(arguments: Namespace) -> None:
    from rankwalk.cli.picture import show_status
    from rankwalk.workspace.paths import Workspace

    show_status(Workspace.at(arguments.workspace), arguments.topic)
