"""`rankwalk run`: plain output, and nothing left behind."""

import socket

import pytest
from orchestration.helpers import RANKWALK, finished, without_prefect
from workspace.desk import BROKEN, assert_same, send, write

import rankwalk


def test_with_no_server_it_gives_the_numbers_of_combine_and_leaves_no_trace(workspace, tmp_path):
    write(workspace, "inbox/w1/broken.csv", BROKEN)
    home, scratch = tmp_path / "home", tmp_path / "scratch"
    profiles = home / ".prefect" / "profiles.toml"
    profiles.parent.mkdir(parents=True)
    profiles.write_text('active = "mine"\n[profiles.mine]\nPREFECT_API_URL = "not-an-address"\n')
    scratch.mkdir()
    environment = without_prefect(HOME=str(home), TMPDIR=str(scratch))
    for expert in ("eve", "fay"):  # the second run starts from the cached empty database
        send(workspace, f"w1/{expert}.csv", "BA")
        result = finished([*RANKWALK, "run", workspace], env=environment)
        assert result.returncode == 0, result.stderr
        steps = [line.split(":")[0] for line in result.stderr.splitlines()]
        assert steps == ["ingest", "build operator", "solve", "publish", "report"]
        assert "rejected: inbox/w1/broken.csv" in result.stdout
    (workspace.inbox / "w1/broken.csv").unlink()
    assert_same(workspace.latest().consensus, rankwalk.combine(workspace.inbox))
    assert list(profiles.parent.iterdir()) == [profiles]
    assert not list(scratch.iterdir())


@pytest.mark.slow
def test_a_server_that_is_down_gets_one_line(workspace, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        api = f"http://127.0.0.1:{deaf.getsockname()[1]}/api"
        environment = without_prefect(PREFECT_API_URL=api, PREFECT_HOME=str(tmp_path / "prefect"))
        result = finished([*RANKWALK, "run", workspace], env=environment)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and api in line
