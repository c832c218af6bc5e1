"""Templates to answers. All text is escaped."""

from collections.abc import Mapping
from datetime import UTC
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from rankwalk.readers import counted
from rankwalk.site.guards import MEGABYTES

ROWS_SHOWN = 200  # of a list or a ranking; a page says how many more there are
_PHRASES = {
    "item": "the items are in {}",
    "rank": "ranks in {}, lowest is best",
    "score": "scores in {}, highest is best",
    "expert": "the experts are in {}",
    "topic": "the topics are in {}",
    "ignore": "pass over {}",
}


def sentence(text: object) -> str:
    """A message that was written for the command line, with a capital and a full stop."""
    words = str(text)
    if words.partition(" ")[0].isalpha():  # a file's name keeps its spelling
        words = words[0].upper() + words[1:]
    return words + "." * (not words.endswith((".", "?")))


def in_words(settings: Mapping[str, Any]) -> str:
    """A reading's settings, for someone who knows no flags."""
    phrases = []
    for name, value in settings.items():
        values = value if isinstance(value, list) else [value]
        named = ", ".join("every column" if each == "*" else f"“{each}”" for each in values)
        phrases.append(_PHRASES.get(name, name.replace("_", " ") + " {}").format(named))
    return "; ".join(phrases) or "as it stands"


_TEMPLATES = Environment(
    loader=PackageLoader("rankwalk.site"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "sentence": sentence,
    "in_words": in_words,
    "counted": counted,
    "number": "{:.10g}".format,
}
_TEMPLATES.globals |= {"MEGABYTES": MEGABYTES, "ROWS_SHOWN": ROWS_SHOWN, "UTC": UTC}


def render(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status)
