"""The command line. Commands import their libraries when they run, so `--help` is instant."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from rankwalk.cli import check, consensus, explain, tables, workspace
from rankwalk.errors import RankwalkError


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = ArgumentParser(prog="rankwalk", description="Merge rankings into one consensus.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (consensus, check, tables, workspace, explain):
        module.register(commands.add_parser)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except BrokenPipeError:  # the reader, such as `head`, has what it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (RankwalkError, OSError) as error:
        print(f"rankwalk: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
