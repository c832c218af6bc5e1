"""A table as one SQL query, for DuckDB or Postgres.

The query holds the segments between each column's knots. DuckDB finds a value's segment by an
ASOF join, and Postgres by a binary search in an array.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Literal

import numpy as np

from rankwalk.errors import InputError
from rankwalk.tables.curve import INSIDE_UNIT, Curve
from rankwalk.tables.groups import Grouping
from rankwalk.tables.numbers import NANOSECONDS, NUMBER, Numbers, gap
from rankwalk.tables.recipe import Output

Dialect = Literal["duckdb", "postgres"]

_BELOW_ALL_INTEGERS = -(10**37)
# The normal quantile function of Wichura (1988), "Algorithm AS 241", good to 16 digits. These are
# the coefficients of numerator and denominator for the centre, the tails and the far tails.
# fmt: off
_CENTRE = (
    (2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
     13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665),
    (5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
     5394.196021424751, 687.1870074920579, 42.31333070160091, 1.0),
)
_TAILS = (
    (0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
     3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835),
    (1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
     0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0),
)
_FAR_TAILS = (
    (2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
     0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103),
    (2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
     0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0),
)
# fmt: on


def to_select(
    curves: Sequence[Curve],
    grouping: Grouping,
    dialect: Dialect,
    source: Sequence[str],
    output: Output,
    suffix: str,
    keep: Sequence[str] | None,
) -> str:
    """`keep` names the source's columns that the result has, ranked or not; by default all."""
    table, group = ".".join(map(_name, source)), _group(grouping, dialect)
    if dialect == "duckdb":
        # The joins would lose the order of the rows.
        numbered = f"*, row_number() OVER () AS rankwalk_row, {group} AS rankwalk_group"
        rows, order = f"(SELECT {numbered} FROM {table} AS s) AS s", ["ORDER BY s.rankwalk_row"]
        others = "s.* EXCLUDE (rankwalk_row, rankwalk_group)"
    else:
        rows = f"{table} AS s CROSS JOIN LATERAL (SELECT {group} AS rankwalk_group OFFSET 0) AS k"
        order, others = [], "s.*"
    joins, ranks = [], {}
    for number, curve in enumerate(curves):
        value, segment = _value(curve, dialect), f"t{number}"
        joins.append(_join(curve, dialect, value, segment))
        rank = _output(curve, value, segment, output)
        ranks[curve.name + suffix] = f"{rank} AS {_name(curve.name + suffix)}"
    if keep is not None:
        selected = [ranks.pop(name, f"s.{_name(name)}") for name in keep] + list(ranks.values())
    elif suffix:
        selected = [others, *ranks.values()]
    else:
        selected = [f"{others} REPLACE (\n" + ",\n".join(ranks.values()) + ")"]
    return "\n".join(["SELECT", ",\n".join(selected), f"FROM {rows}", *joins, *order])


def _name(name: str) -> str:
    return '"' + _without_nul(name).replace('"', '""') + '"'


def _text(text: str, dialect: Dialect) -> str:
    quoted = "'" + _without_nul(text).replace("'", "''") + "'"
    # An E string means the same whatever standard_conforming_strings is set to.
    return "E" + quoted.replace("\\", "\\\\") if dialect == "postgres" else quoted


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {text!r}")
    return text


def _float(number: float) -> str:
    return f"'{float(number)!r}'::float8"


def _group(grouping: Grouping, dialect: Dialect) -> str:
    """Each row's group. The database reads a key's text in the type of its column."""
    if not grouping.names:
        return "0"
    columns, cases = [f"s.{_name(name)}" for name in grouping.names], []
    for key, number in grouping.numbers.items():
        tests = ("IS NULL" if part is None else f"= {_text(part, dialect)}" for part in key)
        cases.append(f"WHEN {' AND '.join(map('{} {}'.format, columns, tests))} THEN {number}")
    message = f"concat_ws(' ', 'this group was not in the training data:', {', '.join(columns)})"
    # Postgres has no function that raises an error, but a failed cast shows its text.
    fault = f"error({message})" if dialect == "duckdb" else f"{message}::integer"
    return f"CASE {' '.join(cases)} ELSE {grouping.fallback or fault} END"


def _value(curve: Curve, dialect: Dialect) -> str:
    """The column as a float, or else as an exact integer; times in nanoseconds."""
    column = f"s.{_name(curve.name)}"
    if curve.knots.are_floats:
        return f"{column}::float8"
    if curve.kind == NUMBER:
        return f"{column}::{'hugeint' if dialect == 'duckdb' else 'numeric'}"
    if dialect == "postgres":
        return f"(extract(epoch FROM {column})::numeric * 1000000000)"
    is_fine = curve.kind.unit == "ns"
    return f"epoch_ns({column})::hugeint" if is_fine else f"(epoch_us({column})::hugeint * 1000)"


def _segments(curve: Curve) -> Iterator[tuple[Iterable[float], ...]]:
    """For each group: where its segments start, their widths, and their positions at both ends."""
    knots, unit = curve.knots, 1 if curve.kind == NUMBER else NANOSECONDS[curve.kind.unit]
    for group, (start, stop) in enumerate(pairwise(knots.starts)):
        values = knots.values[start:stop]
        if knots.are_floats:  # beside an infinite knot the curve is level
            values = np.union1d(values, [-np.inf, np.finfo(float).min])
        else:
            values = np.append(values[:1], values)
        low = knots.positions_of(Numbers(values), group)
        widths, high = np.append(gap(values[1:], values[:-1]) * unit, 0), np.roll(low, -1)
        is_level = ~(low < high) | np.isinf(values) | np.isinf(np.roll(values, -1))
        if np.isinf(widths[~is_level]).any():
            raise InputError(f"column {curve.name!r} has values too far apart for SQL's floats")
        starts = [value * unit for value in values.tolist()]
        starts[0] = starts[0] if knots.are_floats else _BELOW_ALL_INTEGERS
        yield starts, np.where(is_level, 0, widths).tolist(), low.tolist(), high.tolist()


@np.errstate(all="ignore")
def _join(curve: Curve, dialect: Dialect, value: str, segment: str) -> str:
    """A join that gives each row its segment's start, width, low, high and total."""
    brackets, exact = ("[]", "hugeint") if dialect == "duckdb" else ("{}", "numeric")
    types, rows = ["float8" if curve.knots.are_floats else exact, *["float8"] * 3], []
    for group, lists in enumerate(_segments(curve)):
        texts = (",".join(map(repr, each)).join(brackets) for each in lists)
        arrays = ", ".join(map("'{}'::{}[]".format, texts, types))
        rows.append(f"({group}, {_float(curve.totals[group] or np.nan)}, {arrays})")
    parts = ("start", "width", "low", "high")
    table = "(VALUES\n" + ",\n".join(rows) + f") AS {segment}s (g, total, {', '.join(parts)})"
    if dialect == "duckdb":
        spread = ", ".join(f"unnest({part}) AS {part}" for part in parts)
        found = f"s.rankwalk_group = {segment}.g AND {value} >= {segment}.start"
        return f"ASOF LEFT JOIN (SELECT g, total, {spread} FROM {table}) AS {segment} ON {found}"
    # OFFSET 0 keeps Postgres from repeating the search wherever its result is used.
    search = f"(SELECT width_bucket({value}, {segment}s.start) AS i OFFSET 0) AS search"
    picked = ", ".join(f"{segment}s.{part}[search.i] AS {part}" for part in parts)
    found = f"LATERAL (SELECT {segment}s.total, {picked} FROM {search}) AS {segment}"
    return f"LEFT JOIN {table} ON k.rankwalk_group = {segment}s.g\nCROSS JOIN {found}"


def _output(curve: Curve, value: str, segment: str, output: Output) -> str:
    t, nan = segment, _float(np.nan)
    share = f"({value} - {t}.start)::float8 / {t}.width"
    position = (
        f"CASE WHEN {value} IS NULL THEN NULL WHEN {value}::float8 = {nan} THEN {nan} "
        f"WHEN {t}.width = 0 THEN {t}.low ELSE {t}.low + {share} * ({t}.high - {t}.low) END"
    )
    if curve.descending:
        position = f"({t}.total - {position})"
    if output == "rank":
        return f"{position} + 0.5"
    return f"{position} / {t}.total" if output == "uniform" else _normal(f"{position} / {t}.total")


def _normal(share: str) -> str:
    def ratio(coefficients: tuple[tuple[float, ...], ...], r: str) -> str:
        horner = (reduce(f"({{}} * {r} + {{}})".format, map(_float, c)) for c in coefficients)
        return " / ".join(horner)

    least, most = map(_float, INSIDE_UNIT)
    tail = f"sqrt(-ln(greatest(least(p, 1 - least(p, {most})), {least})))"
    return (
        f"(SELECT CASE WHEN q = {_float(np.nan)} THEN q "
        f"WHEN abs(q) <= 0.425 THEN q * {ratio(_CENTRE, '(0.180625 - q * q)')} "
        f"WHEN r <= 5 THEN sign(q) * {ratio(_TAILS, '(r - 1.6)')} "
        f"ELSE sign(q) * {ratio(_FAR_TAILS, '(r - 5)')} END "
        f"FROM (SELECT p - 0.5 AS q, {tail} AS r "
        f"FROM (SELECT {share} AS p OFFSET 0) AS a OFFSET 0) AS b)"
    )
