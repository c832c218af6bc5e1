import json
import shutil
from pathlib import Path

import httpx
import polars as pl
import pytest

from rankwalk import InputError
from rankwalk.workspace.paths import Workspace

EXAMPLE = Path(__file__).parents[2] / "data" / "example" / "features"


def test_the_pipeline_ranks_the_example_and_shows_its_drift(prefect_server, tmp_path):
    from rankwalk.flows.pipeline import run_pipeline

    workspace = Workspace(tmp_path)
    shutil.copytree(EXAMPLE, workspace.features)
    workspace.settings_file.write_text('[features]\nby = "sector"\noutput = "uniform"\n')
    (workspace.incoming_features / "bad.csv").write_text("sector\nenergy\n")
    run_pipeline(str(tmp_path))

    def artifact(name):
        address = f"{prefect_server.address}/api/artifacts/{name}-{workspace.slug}/latest"
        return json.loads(httpx.get(address).json()["data"])

    ranked = pl.read_csv(workspace.ranked_features / "2026-W05.csv", infer_schema=False)
    assert ranked["code"][0] == "0100"
    assert ranked["volume"].cast(float).is_between(0, 1).all()
    drifted = [(row["file"], row["column"]) for row in artifact("drift") if row["drifted"]]
    assert drifted == [("2026-W06.csv", "volume")]
    assert "'volume'" in artifact("features")[0]["reason"]

    (workspace.training_features / "bad.csv").write_text("sector\nenergy\n")
    with pytest.raises(InputError, match=r"features/train/bad\.csv"):
        run_pipeline(str(tmp_path))
