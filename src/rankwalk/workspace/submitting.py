"""Submit a file that lies on a disk or in a bucket."""

from rankwalk import io
from rankwalk.readers import as_unicode
from rankwalk.workspace import panel
from rankwalk.workspace.paths import Workspace


def submit(
    workspace: Workspace,
    file: str | io.Location,
    topic: str | None = None,
    expert: str | None = None,
) -> tuple[io.Location, panel.Submission]:
    """Check a file as a run would, and place it in one move. Gives its place and what counts."""
    source = io.locate(file)
    found = panel.submit(workspace, source.read_bytes(), as_unicode(str(source)), topic, expert)
    return workspace.root / found.file, found
