"""The command `check`: how files are understood, and all that is wrong with them."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rankwalk.cli.reading import add_reading_flags, read_settings
from rankwalk.errors import AmbiguousError, InputError

if TYPE_CHECKING:
    from rankwalk.readers import File, Reading
    from rankwalk.workspace.paths import Workspace

_LISTS_SHOWN = 5
_ITEMS_SHOWN = 6


def register(add_command: Callable[..., ArgumentParser]) -> None:
    check = add_command("check", help="show how files would be read, and what is wrong with them")
    check.add_argument("paths", nargs="+", metavar="PATH", help="files, folders or URLs")
    check.add_argument("--json", action="store_true", help="print the findings as JSON")
    check.add_argument("--as-truth", action="store_true", help="read the files as truths")
    add_reading_flags(check)
    check.set_defaults(run=run_check)


def run_check(arguments: Namespace) -> int:
    from rankwalk.cli.output import tell
    from rankwalk.readers import Reading, assemble, find_files, split_settings, stack

    settings = read_settings(arguments)
    settings |= settings.pop("truth_reading", {})
    rules, outcomes = split_settings(**settings)[1], {}
    asked = []
    for file in find_files(arguments.paths):
        outcome = _outcome(file, settings, arguments.as_truth)
        if not arguments.json:
            if isinstance(outcome, AmbiguousError) and _is_terminal() and (home := _home(file)):
                asked.append(outcome)
                outcome = _outcome(file, {}, False) if _ask(file, outcome, home) else outcome
            if outcome not in asked:
                _show(f"{file.name}: {_status(outcome)}", *_account(outcome))
        outcomes[file.name] = outcome
    lists = {
        n: each
        for n, each in outcomes.items()
        if isinstance(each, Reading) and "rank" in each.table
    }
    faults = [fault for each in outcomes.values() for fault in _faults(each)]
    try:
        notes = assemble(stack(lists), rules=rules).notes if lists else []
    except InputError as error:
        notes, outcomes[error.file or "all files"] = [], error
        faults.append(error)
    if arguments.json:
        print(json.dumps([_as_json(name, each) for name, each in outcomes.items()], indent=2))
    else:
        if notes:
            _show("names:", *notes)
        tell(fault for fault in faults if fault not in asked)
    return 1 if faults else 0


def _home(file: "File") -> "tuple[Workspace, str] | None":
    """The workspace in whose inbox/ or truth/ a file lies, and its path there."""
    place = file.pieces[0]
    for folder in place.absolute().parents if isinstance(place, Path) else ():
        if folder.name in ("inbox", "truth") and (folder.parent / "rankwalk.toml").is_file():
            from rankwalk.workspace.paths import Workspace

            return Workspace(folder.parent), Path(str(place)).absolute().relative_to(
                folder.parent
            ).as_posix()
    return None


def _outcome(file: "File", settings: dict[str, Any], as_truth: bool) -> "Reading | InputError":
    """A workspace's file is read as a run would read it, unless flags say otherwise."""
    from rankwalk.readers import split_settings

    try:
        if settings or as_truth or not (home := _home(file)):
            return file.read(split_settings(**settings)[0], as_truth)
        from rankwalk.workspace.readings import read
        from rankwalk.workspace.settings import load_settings

        return read(home[1], file.pieces[0].read_bytes(), load_settings(home[0]))
    except InputError as error:
        return error


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _ask(file: "File", outcome: AmbiguousError, home: "tuple[Workspace, str]") -> bool:
    """Let the user pick a reading of a workspace's file. True if one was saved there."""
    from rankwalk.workspace.panel import save_reading

    choices = {str(number): each for number, each in enumerate(outcome.readings, 1)}
    lines = (f"{n}. {'; '.join(each.toml)}\n       {each.summary}" for n, each in choices.items())
    _show(f"{file.name}: {outcome.question}", *lines)
    try:
        chosen = choices[
            input("Save which reading to rankwalk.toml? (a number, or Enter for none) ").strip()
        ]
    except KeyError:
        return False
    except EOFError:
        print()  # no Enter has ended the prompt's line
        return False
    save_reading(*home, chosen.settings)
    return True


def _status(outcome: "Reading | InputError") -> str:
    from rankwalk.readers import counted

    if isinstance(outcome, AmbiguousError):
        return "ambiguous"
    return counted(len(_faults(outcome)), "fault") if isinstance(outcome, InputError) else "OK"


def _faults(outcome: "Reading | InputError") -> list[InputError]:
    if not isinstance(outcome, InputError):
        return []
    faults = list(getattr(outcome, "faults", ()))
    return [*faults[1:], outcome] if isinstance(outcome, AmbiguousError) else faults or [outcome]


def _account(outcome: "Reading | InputError") -> Iterator[str]:
    """How a file was read, with its first lists, so that a wrong direction is seen at once."""
    from rankwalk.readers import first_lists, sizes

    if isinstance(outcome, InputError):
        return
    yield from outcome.understood
    yield sizes(table := _as_lists(outcome))
    for rows, top in first_lists(table, _LISTS_SHOWN, _ITEMS_SHOWN):
        topic, expert, confidence = rows.select("topic", "expert", "confidence").row(0)
        yield f"{expert} on {topic}, confidence {confidence:g}: {top}"
    yield from (f"note: {note}" for note in outcome.notes)


def _as_json(name: str, outcome: "Reading | InputError") -> dict[str, Any]:
    from rankwalk.readers import first_lists, sizes

    if not isinstance(outcome, InputError):
        [(rows, _)] = first_lists(table := _as_lists(outcome), 1, 1)
        reading = {"flags": [], "top": rows["item"].head(3).to_list(), "summary": sizes(table)}
        return {
            "file": name,
            "status": "ok",
            "readings": [reading],
            "faults": [],
            "notes": outcome.notes,
        }
    if isinstance(outcome, AmbiguousError):
        readings = [
            {
                "flags": each.flags,
                "top": each.top,
                "summary": each.summary,
                "settings": each.settings,
                "toml": each.toml,
            }
            for each in outcome.readings
        ]
        found = {"status": "ambiguous", "question": outcome.question, "readings": readings}
        return {"file": name, **found, "faults": list(map(str, outcome.faults))}
    return {
        "file": name,
        "status": "faulty",
        "readings": [],
        "faults": list(map(str, _faults(outcome))),
    }


def _as_lists(reading: "Reading") -> Any:
    """A truth is shown as a list of its own."""
    import polars as pl

    if "rank" in reading.table:
        return reading.table
    return reading.table.with_columns(
        expert=pl.lit("the truth"), list=0, rank=-pl.col("value"), confidence=1.0
    )


def _show(heading: str, *lines: str) -> None:
    from rankwalk.cli.output import printable

    text, encoding = printable("\n  ".join([heading, *lines])), sys.stdout.encoding
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
