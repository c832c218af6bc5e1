"""A workspace's rank tables, as the page draws them."""

from typing import Any

import polars as pl

from rankwalk.errors import InputError
from rankwalk.report.wording import local_time
from rankwalk.workspace.features import feature_state
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.settings import load_settings

_COLUMNS, _GROUPS, _POINTS, _ROWS = 60, 5, 80, 200


def describe_rank_tables(workspace: Workspace) -> dict[str, Any] | None:
    try:
        state = feature_state(workspace, load_settings(workspace).features)
        curves = state.curves(_POINTS, _GROUPS, _COLUMNS + 1)
    except InputError as error:  # the consensus is worth a report all the same
        return {"faults": [str(error)], "curves": [], "drift": []}
    if not (state.table or state.fault):
        return None
    drift = state.drift.sort("drifted", "distance", descending=True, nulls_last=True)
    faults = [f"No new rank table: {state.fault}"] if state.fault else []
    faults += [f"{file} could not be ranked: {why}" for file, why in state.failed[:_ROWS].rows()]
    return {
        "fitted": state.table and local_time(state.table.time),
        "faults": faults,
        "curves": [_curve(name, knots) for name, knots in list(curves.items())[:_COLUMNS]],
        "more_curves": len(curves) > _COLUMNS,
        "drift": drift.head(_ROWS).to_dicts(),
        "checks": drift.height,
        "drifted": drift["drifted"].sum(),
    }


def _curve(column: str, knots: pl.DataFrame) -> dict[str, Any]:
    value = pl.col("value")
    position = value.to_physical() if knots["value"].dtype.is_temporal() else value
    knots = knots.with_columns(_x=position.cast(pl.Float64)).filter(pl.col("_x").is_finite())
    keys = knots.drop("group", "value", "rank", "_x").columns
    lines = [
        {
            "name": ", ".join(str(line[key][0]) for key in keys),
            "points": line.select("_x", "rank").rows(),
        }
        for line in knots.partition_by("group")
    ]
    ends = [knots["value"].min(), knots["value"].max()]
    labels = [str(end) for end in ends] if knots["value"].dtype.is_temporal() else None
    return {"column": column, "lines": lines, "ends": labels}
