"""Make a workspace."""

from pathlib import Path

from rankwalk.workspace.paths import Workspace

TEMPLATE = Path(__file__).with_name("template.toml")


def create(folder: Path) -> Workspace:
    """Add what a folder lacks of an empty workspace, and change nothing that it has."""
    workspace = Workspace(folder.resolve())
    features = (workspace.training_features, workspace.incoming_features)
    for part in (workspace.inbox, workspace.truth, *features):
        part.mkdir(parents=True, exist_ok=True)
    if not workspace.settings_file.exists():
        workspace.settings_file.write_bytes(TEMPLATE.read_bytes())
    return workspace
