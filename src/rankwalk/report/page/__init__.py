"""The report as one HTML file: a shell, its data as JSON, and the scripts that draw it.

Users' text reaches the page only as data, and the scripts set it only as text.
"""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from string import Template

from rankwalk.report.analysis import Analysis
from rankwalk.report.page.content import content
from rankwalk.report.plot import plot_address

_STYLES = (
    "layout.css", "toolbar.css", "tables.css", "ranking.css", "heatmap.css", "curves.css",
    "print.css",
)  # fmt: skip
_SCRIPTS = (
    "elements.js", "wording.js", "data.js", "address.js", "summary.js", "ranking.js", "item.js",
    "movers.js", "heatmap.js", "experts.js", "features.js", "accuracy.js", "cautions.js",
    "rank_tables.js", "search.js", "main.js",
)  # fmt: skip


def write_page(analysis: Analysis, path: Path) -> None:
    style, script = _joined(*_STYLES), '"use strict";\n' + _joined(*_SCRIPTS)
    data = json.dumps(content(analysis), ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    page = Template(_joined("shell.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=data.replace("<", "\\u003c"),  # so that no name can end the element
        plot=plot_address(analysis),
    )
    path.write_bytes(page.encode(errors="replace"))  # a folder's name need not be valid Unicode


def _joined(*names: str) -> str:
    return "\n".join(files(__name__).joinpath(name).read_text("utf-8") for name in names)


def _hash(code: str) -> str:
    """By which the content security policy admits this code and no other."""
    return "sha256-" + b64encode(sha256(code.encode()).digest()).decode()
