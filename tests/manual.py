"""Run the `sh` and `python` blocks of a page of the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def run_examples(text, folder):
    made_by_runs = shutil.ignore_patterns("store", "results")
    shutil.copytree(ROOT / "data", folder / "data", ignore=made_by_runs)
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for runner, language in ((["bash", "-e"], "sh"), ([sys.executable], "python")):
        done = subprocess.run(
            [*runner, "-c", "\n".join(blocks(text, language))],
            cwd=folder,
            env=os.environ | path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert "Traceback" not in done.stderr
