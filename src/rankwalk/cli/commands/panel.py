"""The commands that run a round: open, assign, close and reopen."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial

from rankwalk.cli.commands.orchestration import workspace_command


def register(add_command: Callable[..., ArgumentParser]) -> None:
    def round_command(
        name: str, handler: Callable[[Namespace], None], summary: str
    ) -> ArgumentParser:
        parser = workspace_command(add_command, name, handler, summary)
        parser.add_argument("--topic", default="default", help="the round")
        return parser

    parser = round_command("open", open_round, "open a round, or change its deadline")
    parser.add_argument("--deadline", metavar="TIME", help="such as 2027-03-01T17:00; '' for none")
    parser.add_argument("--answer", choices=["order", "scores", "pairs"], help="what experts give")
    parser.add_argument("--scale", nargs=2, type=float, metavar=("LOW", "HIGH"), help="of scores")

    parser = round_command("assign", assign, "give the experts items, and write their sheets")
    parser.add_argument("--load", type=int, metavar="N", help="items for each expert (default 8)")
    parser.add_argument("--top", type=int, metavar="N", help="how many items will be chosen")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for another assignment")
    parser.add_argument("--afresh", action="store_true", help="forget what was assigned before")
    parser.add_argument("--unlinked", action="store_true", help="allow groups that no list links")
    parser.add_argument("--format", choices=["csv", "xlsx"], default="csv", help="of the sheets")

    parser = round_command("close", close, "freeze a round's result, with its inputs and report")
    parser.add_argument("--reason", default="", help="a remark for the record")

    parser = round_command("reopen", reopen, "let a closed round change again")
    parser.add_argument("--reason", required=True, help="why, for the record")


def open_round(arguments: Namespace) -> None:
    from rankwalk.cli.output import printable
    from rankwalk.workspace import panel
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    old = panel.load_panel(workspace).round(arguments.topic)
    opened = panel.open_round(
        workspace,
        arguments.topic,
        old.deadline if arguments.deadline is None else arguments.deadline,
        arguments.answer or ("scores" if arguments.scale else old.answer),
        old.show_consensus,
        arguments.scale or old.scale,
        old.instructions,
    )
    print(printable(f"{opened.topic} {opened.state}. Files go in {workspace.inbox / opened.topic}"))


def assign(arguments: Namespace) -> None:
    from rankwalk.cli.output import emit, tell
    from rankwalk.workspace import panel
    from rankwalk.workspace.panel.coverage import unknown_names
    from rankwalk.workspace.panel.sheets import SHEETS
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    plan = panel.assign_round(
        workspace,
        arguments.topic,
        arguments.load,
        top=arguments.top,
        seed=arguments.seed,
        afresh=arguments.afresh,
        linked=not arguments.unlinked,
        file_format=arguments.format,
    )
    emit(plan, None)
    state = panel.load_panel(workspace)
    tell(f"note: {note}" for note in unknown_names(state))
    if plan.is_empty():
        tell(["Nobody is free for more items; --afresh starts again."])
    tell([f"The sheets are in {workspace.root / SHEETS / state.round(arguments.topic).topic}"])


def close(arguments: Namespace) -> None:
    from rankwalk.cli.output import printable, tell
    from rankwalk.cli.picture import attendance_lines
    from rankwalk.report.published import topic_report
    from rankwalk.workspace import panel
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    report = partial(topic_report, workspace)
    closing = panel.close(workspace, arguments.topic, report, arguments.reason)
    tell(attendance_lines(workspace, closing.topic))
    print(printable(f"The result is frozen in {workspace.root / str(closing.folder)}"))
    print(f"Its checksum is {closing.checksum}")


def reopen(arguments: Namespace) -> None:
    from rankwalk.cli.output import printable
    from rankwalk.workspace import panel
    from rankwalk.workspace.paths import Workspace

    workspace = Workspace.at(arguments.workspace)
    topic = panel.reopen(workspace, arguments.topic, arguments.reason).topic
    state = panel.load_panel(workspace).round(topic).state
    print(printable(f"{topic} {state}. The next run solves it anew."))
