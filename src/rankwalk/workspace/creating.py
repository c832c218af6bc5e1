"""Make a workspace."""

from pathlib import Path

from rankwalk import io
from rankwalk.workspace.paths import Workspace

TEMPLATE = Path(__file__).with_name("template.toml")


def create(root: str | io.Location) -> Workspace:
    """Add what a place lacks of an empty workspace, and change nothing that it has."""
    workspace = Workspace(root)
    features = (workspace.training_features, workspace.incoming_features)
    for folder in (workspace.inbox, workspace.truth, *features):
        io.make_folder(folder)
    if not workspace.settings_file.exists():
        io.write(workspace.settings_file, TEMPLATE.read_bytes())
    return workspace
