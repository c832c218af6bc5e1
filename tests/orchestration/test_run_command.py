"""`rankwalk run`: plain output, and nothing left behind."""

import socket

from orchestration.watching_prefect import RANKWALK, finished, flow_runs, without_prefect
from workspace.desk import BROKEN, assert_same, write

import rankwalk
from rankwalk.workspace.creating import create
from rankwalk.workspace.runs import latest_run


def test_with_no_server_it_gives_the_numbers_of_combine_and_leaves_no_trace(workspace, tmp_path):
    expected = rankwalk.combine(workspace.inbox)
    write(workspace, "inbox/w1/broken.csv", BROKEN)
    home, scratch = tmp_path / "home", tmp_path / "scratch"
    profiles = home / ".prefect" / "profiles.toml"
    profiles.parent.mkdir(parents=True)
    profiles.write_text('active = "mine"\n[profiles.mine]\nPREFECT_API_URL = "not-an-address"\n')
    scratch.mkdir()
    environment = without_prefect(HOME=str(home), TMPDIR=str(scratch))
    result = finished([*RANKWALK, "run", workspace.root], env=environment)
    assert result.returncode == 0, result.stderr
    steps = [line.split(":")[0] for line in result.stderr.splitlines()]
    assert steps[:4] == ["ingest", "build chain", "solve", "publish"]
    assert "Traceback" not in result.stderr
    assert "rejected: inbox/w1/broken.csv" in result.stdout
    assert_same(latest_run(workspace).consensus, expected)
    assert list(profiles.parent.iterdir()) == [profiles]
    assert not list(scratch.iterdir())


def test_an_empty_workspace_gets_one_line_on_what_to_do(tmp_path, prefect_server):
    workspace = create(tmp_path)
    result = finished([*RANKWALK, "run", tmp_path])
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "Put one file for each expert" in line
    assert [run["state_type"] for run in flow_runs(prefect_server.address, workspace)] == ["FAILED"]


def test_a_server_that_is_down_gets_one_line(workspace, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        api = f"http://127.0.0.1:{deaf.getsockname()[1]}/api"
        environment = without_prefect(PREFECT_API_URL=api, PREFECT_HOME=str(tmp_path / "prefect"))
        result = finished([*RANKWALK, "run", workspace.root], env=environment)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and api in line
