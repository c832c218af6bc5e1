"""The main plot, as SVG: the top of one topic, with each item's likely ranks."""

import math
import re
from base64 import b64encode
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from rankwalk.report.analysis import Analysis
from rankwalk.report.wording import chance

_ITEMS, _NAME_LENGTH = 20, 30
_WIDTH, _HEAD, _ROW = 760, 92, 24
_LEFT, _RIGHT = 290, 640  # of the bars
_INK, _MUTED, _RULE, _BAND = "#1b2733", "#5a6775", "#dfe4ea", "#eef4fb"
_BAR, _DOT = "#8db8e3", "#14508c"
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def write_plot(analysis: Analysis, path: Path) -> None:
    path.write_bytes(plot(analysis))


def plot_address(analysis: Analysis) -> str:
    """As an image, which can run no script and which the Prefect UI shows."""
    return "data:image/svg+xml;base64," + b64encode(plot(analysis)).decode()


def plot(analysis: Analysis) -> bytes:
    if analysis.topics.is_empty():
        _text(svg := _canvas(50), 20, 30, "No list counts yet", font_size=17, font_weight="bold")
        return bytes(tostring(svg, "utf-8"))
    topic, top = analysis.leading_topic, analysis.report.options.top
    ranking = analysis.consensus.ranking.filter(topic=topic)
    rows = ranking.head(_ITEMS).to_dicts()
    bottom = _HEAD + _ROW * len(rows)
    svg = _canvas(bottom + 16)
    shown = f", top {len(rows)} of {ranking.height:,}" if ranking.height > len(rows) else ""
    name = "Consensus" if topic == "default" else f"Consensus for {_short(topic, 45)}"
    _text(svg, 20, 30, name + shown, font_size=17, font_weight="bold")
    is_bounded = rows[0]["rank_low"] is not None
    key = "Dot: the rank. Bar: where the true rank lies, with 90% confidence."
    _text(svg, 20, 52, key if is_bounded else "One list gives no range of ranks.", fill=_MUTED)

    axis = _Axis(max(row["rank_high"] or row["rank"] for row in rows))
    has_top = is_bounded and top < ranking.height
    if has_top:
        width = min(axis.x(top + 0.5), _RIGHT + 8) - _LEFT + 8
        _add(svg, "rect", x=_LEFT - 8, y=_HEAD, width=width, height=bottom - _HEAD, fill=_BAND)
        _text(svg, _WIDTH - 20, _HEAD - 8, f"In top {top}", fill=_MUTED, text_anchor="end")
    for tick in axis.ticks():
        _add(svg, "path", d=f"M{axis.x(tick)} {_HEAD}V{bottom}", stroke=_RULE)
        _text(svg, axis.x(tick), _HEAD - 8, f"{tick:,}", fill=_MUTED, text_anchor="middle")
    for line, row in enumerate(rows):
        _draw_item(svg, row, _HEAD + _ROW * line + _ROW // 2, axis, has_top)
    return bytes(tostring(svg, "utf-8"))


class _Axis:
    """Even steps for a short ranking. A long one is logarithmic, or its top would be a dot."""

    def __init__(self, last: int) -> None:
        self._last, self._is_long = max(last, 2), last > 60

    def x(self, rank: float) -> float:
        share = math.log(rank, self._last) if self._is_long else (rank - 1) / (self._last - 1)
        return round(_LEFT + share * (_RIGHT - _LEFT), 1)

    def ticks(self) -> list[int]:
        if self._is_long:
            return [10**power for power in range(len(str(self._last)))]
        step = 1 if self._last <= 10 else 5 if self._last <= 35 else 10
        return sorted({1, *range(step, self._last + 1, step)})


def _draw_item(svg: Element, row: dict[str, Any], y: int, axis: _Axis, has_top: bool) -> None:
    _text(svg, 40, y + 4, str(row["rank"]), fill=_MUTED, text_anchor="end")
    _text(svg, 52, y + 4, _short(row["item"], _NAME_LENGTH))
    if row["rank_low"] is not None:
        span = f"M{axis.x(row['rank_low'])} {y}H{axis.x(row['rank_high'])}"
        _add(svg, "path", d=span, stroke=_BAR, stroke_width=8, stroke_linecap="round")
    _add(svg, "circle", cx=axis.x(row["rank"]), cy=y, r=5, fill=_DOT)
    if has_top:
        _text(svg, _WIDTH - 20, y + 4, chance(row["top_chance"]), text_anchor="end")


def _canvas(height: int) -> Element:
    size = {"width": str(_WIDTH), "height": str(height), "viewBox": f"0 0 {_WIDTH} {height}"}
    font = {"font-family": "Helvetica, Arial, sans-serif", "font-size": "13", "fill": _INK}
    svg = Element("svg", size | font, xmlns="http://www.w3.org/2000/svg")
    _add(svg, "rect", width=_WIDTH, height=height, rx=8, fill="white")  # for dark pages
    return svg


def _short(name: str, length: int) -> str:
    name = _NOT_XML.sub(" ", name)
    return name if len(name) <= length else f"{name[: length - 11]}…{name[-10:]}"


def _text(svg: Element, x: float, y: float, text: str, **style: object) -> None:
    _add(svg, "text", x=x, y=y, **style).text = text


def _add(svg: Element, tag: str, **attributes: object) -> Element:
    return SubElement(svg, tag, {k.replace("_", "-"): str(v) for k, v in attributes.items()})
