"""Write docs/reference.md from the docstrings: `python docs/make_reference.py`."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rankwalk
import rankwalk.tasks

HEAD = """# API reference

Made from the docstrings by `python docs/make_reference.py`; `help()` shows the same. The tables
that these return are described in the pages that the [README](../README.md#manual) lists.
"""
_SECTION = re.compile(r"(?m)^(Args|Attributes|Returns|Yields|Raises|Examples?|References):\n")


def reference() -> str:
    parts = [HEAD]
    for module in (rankwalk, rankwalk.tasks):
        for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
            parts += _entries(f"{module.__name__}.{name}", getattr(module, name), "##")
    return "\n".join(parts)


def _entries(name: str, thing: Any, heading: str) -> Iterator[str]:
    thing = inspect.unwrap(getattr(thing, "fn", thing))  # a task's own function
    yield f"{heading} {name}\n"
    if inspect.isroutine(thing):
        yield f"```text\n{_signature(thing)}\n```\n"
    yield from _paragraphs(inspect.getdoc(thing) or "")
    for member, value in vars(thing).items() if inspect.isclass(thing) else ():
        value = getattr(value, "fget", None) or getattr(value, "__func__", value)
        if not member.startswith("_") and inspect.isfunction(value) and value.__doc__:
            yield from _entries(f"{thing.__name__}.{member}", value, "###")


def _signature(function: Any) -> str:
    """The parameters with their defaults, as the source writes them."""
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    parameters = re.sub(r"^(self|cls)(, )?", "", ast.unparse(definition.args))
    return textwrap.fill(f"{function.__name__}({parameters})", 100, subsequent_indent="    ")


def _paragraphs(docstring: str) -> Iterator[str]:
    summary, *sections = _SECTION.split(docstring)
    yield summary.strip() + "\n"
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(body).strip()
        if title.startswith("Example"):
            yield f"```pycon\n{body}\n```\n"
        elif title in ("Args", "Attributes", "Raises"):
            items = re.sub(r"(?m)^(\S[^:\n]*): ", r"- `\1`: ", body)
            yield f"**{title}**\n\n{items}\n"
        else:
            yield f"**{title}:** {body}\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), "utf-8")
