"""The command that says why an item has its rank."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from rankwalk.cli.commands.orchestration import workspace_command


def register(add_command: Callable[..., ArgumentParser]) -> None:
    parser = workspace_command(add_command, "explain", explain, "say why an item has its rank")
    parser.add_argument("item", metavar="ITEM")
    parser.add_argument("--topic", help="default: the last topic that ranks the item")


def explain(arguments: Namespace) -> None:
    from rankwalk.cli.output import printable, show, working
    from rankwalk.report.reasons import reasons
    from rankwalk.workspace import explaining

    with working("Working out the reasons"):
        found = explaining.explain(arguments.workspace, arguments.item, arguments.topic)
    for part in reasons(found):
        if isinstance(part, str):
            print(printable(part))
        else:
            show(part)
