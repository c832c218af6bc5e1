"""`python -m benchmarks [PART]...` runs the parts, or all of them, each in its own process."""

import subprocess
import sys

SPEED = (
    "chains",
    "methods",
    "commands",
    "reading",
    "tables",
    "report",
    "workspace",
    "serving",
    "site",
)
ACCURACY = ("accuracy", "scores", "pairs", "features", "assignment")

if __name__ == "__main__":
    for part in sys.argv[1:] or ACCURACY + SPEED:
        print(f"\n## {part}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=True)
