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
    parser.add_argument("--topic", help="the inbox's subfolder to put it in")
    parser.add_argument("--expert", help="the name to give the file, and so its list")

    parser = workspace_command(add_command, "status", status, "show the latest consensus")
    parser.add_argument("--topic", help="show this topic, in full")


def init(arguments: Namespace) -> None:
    from rankwalk.workspace.creating import create

    workspace = create(arguments.workspace)
    print(f"Put one file for each expert into {workspace.inbox}, in a subfolder for each topic.")
    print(f"Then: rankwalk run {arguments.workspace}")


def submit(arguments: Namespace) -> None:
    from rankwalk.cli.output import printable, tell
    from rankwalk.workspace import submitting
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    place, reading = submitting.submit(workspace, arguments.file, arguments.topic, arguments.expert)
    tell(reading.notes)
    lists = reading.table.n_unique(["topic", "expert"])
    print(printable(f"Placed {place} (lists: {lists:,}, rows: {reading.table.height:,})."))


def status(arguments: Namespace) -> None:
    from rankwalk.cli.picture import feature_lines, show_pending, show_run, some_lines
    from rankwalk.workspace.paths import Workspace
    from rankwalk.workspace.runs import latest_run, published_run

    workspace = Workspace.at(arguments.workspace)
    try:
        features = feature_lines(workspace)
        if latest_run(workspace) or not features:
            show_run(published_run(workspace), arguments.topic, with_experts=True)
        some_lines(features, "results/features.csv")
    finally:
        show_pending(workspace)
