import shutil
from pathlib import Path

import polars as pl
import pytest
from orchestration.helpers import Api, eventually
from orchestration.server_fixture import PASSWORD

from rankwalk import InputError, Workspace

EXAMPLE = Path(__file__).parents[2] / "data" / "example" / "features"


def test_the_pipeline_ranks_the_example_and_shows_its_drift(prefect_server, tmp_path):
    from rankwalk.flows.pipeline import run_pipeline

    workspace = Workspace(tmp_path)
    api = Api(prefect_server.address, PASSWORD, workspace)
    shutil.copytree(EXAMPLE, workspace.features)
    workspace.settings_file.write_text('[features]\nby = "sector"\noutput = "uniform"\n')
    run_pipeline(str(workspace))

    ranked = pl.read_csv(workspace.ranked_features / "2026-W05.csv", infer_schema=False)
    assert ranked["code"][0] == "0100"
    assert ranked["volume"].cast(float).is_between(0, 1).all()
    drifted = [(row["file"], row["column"]) for row in api.table("drift") if row["drifted"]]
    assert drifted == [("2026-W06.csv", "volume")]
    assert next(iter(api.table("drift")[0])) == "drifted"
    [run] = api.runs()
    assert run["state_name"] == "Drifted"
    assert eventually(lambda: api.warnings(run)) == [
        "features/incoming/2026-W06.csv has drifted in volume"
    ]
    eventually(lambda: api.task_names(run) == {"fit_table", "apply_table"})

    (workspace.incoming_features / "bad.csv").write_text("sector\nenergy\n")
    run_pipeline(str(workspace))
    assert api.runs()[-1]["state_name"] == "FilesRejected"
    assert "'volume'" in api.table("features")[0]["reason"]

    (workspace.training_features / "bad.csv").write_text("sector\nenergy\n")
    with pytest.raises(InputError, match=r"features/train/bad\.csv"):
        run_pipeline(str(workspace))
