"""The command line. Commands import their libraries when they run, so `--help` is instant."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from rankwalk.cli import commands
from rankwalk.errors import RankwalkError, system_error


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = ArgumentParser(prog="rankwalk", description="Merge rankings into one consensus.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in iter_modules(commands.__path__, f"{commands.__name__}."):
        import_module(module.name).register(subparsers.add_parser)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except (RankwalkError, OSError) as error:
        if isinstance(system_error(error), BrokenPipeError):  # `head`, say, has what it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        print(f"rankwalk: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
