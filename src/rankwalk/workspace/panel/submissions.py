"""What the experts have sent for a round, and who still owes an answer."""

from dataclasses import dataclass, replace
from datetime import datetime

import polars as pl

from rankwalk import io
from rankwalk.readers import Reading, as_unicode, is_skipped
from rankwalk.topics import in_natural_order
from rankwalk.workspace.ledger import Version, version_table
from rankwalk.workspace.panel.admitting import admit, stacked
from rankwalk.workspace.panel.documents import key, keys
from rankwalk.workspace.panel.inbox import RoundInbox
from rankwalk.workspace.panel.state import Panel, load_panel
from rankwalk.workspace.paths import Workspace
from rankwalk.workspace.runs import latest_run
from rankwalk.workspace.settings import Settings


@dataclass(frozen=True)
class Submission:
    """A file in the inbox, with its long table as it counts."""

    file: str
    time: datetime
    sha256: str
    table: pl.DataFrame
    notes: list[str]
    is_late: bool
    understood: list[str]  # how the file was read


def as_submission(
    version: Version, reading: Reading, panel: Panel, settings: Settings
) -> Submission:
    """One file under the panel's rules. What they hold back is in the notes."""
    versions = version_table([version._replace(reading=0)])
    found = admit(stacked([(version._replace(reading=0), reading)]), versions, panel, settings)
    return Submission(
        version.file,
        version.arrived,
        version.sha256,
        found.lists.drop("file"),
        [each.reason for each in found.set_aside] + found.notes + reading.notes,
        any(panel.round(topic).is_late(version.arrived) for topic in found.lists["topic"].unique()),
        reading.understood,
    )


def submission(workspace: Workspace, expert: str, topic: str) -> Submission | None:
    """An expert's list that counts or else their late one, without anyone else's rows."""
    inbox = RoundInbox(workspace, topic, expert)
    if not inbox.readings or inbox.sent.is_empty():
        return None
    found = as_submission(*inbox.readings[inbox.sent["reading"][-1]], inbox.panel, inbox.settings)
    if inbox.sent["is_sole"][-1]:
        return found
    is_own = keys(found.table["expert"]) == inbox.sent["key"][-1]
    own = found.table.filter(is_own & (keys(found.table["topic"]) == key(topic)))
    return replace(found, table=own, notes=[], understood=[])  # which may name other experts


def last_list(workspace: Workspace, expert: str, topic: str) -> pl.DataFrame | None:
    """An expert's long table on a topic or else on the last one before it that they answered."""
    if found := submission(workspace, expert, topic):
        return found.table
    run = latest_run(workspace)
    answered = run.table("experts").filter(expert=expert)["topic"].to_list() if run else []
    order = in_natural_order({*answered, topic})
    earlier = (
        submission(workspace, expert, each) for each in reversed(order[: order.index(topic)])
    )
    return next((each.table for each in earlier if each), None)


def attendance(workspace: Workspace, topic: str) -> pl.DataFrame:
    """Each `expert`, their `status` (submitted, late or missing) and the `time` of their file."""
    inbox = RoundInbox(workspace, topic)
    status = pl.when("is_on_time").then(pl.lit("submitted")).otherwise(pl.lit("late"))
    sent = inbox.sent.unique("key", keep="last").select("expert", status=status, time="arrived")
    missing = pl.DataFrame({"expert": inbox.owing()}, {"expert": pl.String})
    parts = [
        sent.join(missing, "expert", how="anti"),
        missing.with_columns(status=pl.lit("missing")),
    ]
    return pl.concat(parts, how="diagonal").sort("expert")


def owes(workspace: Workspace, expert: str, topic: str) -> bool:
    """Whether an expert has sent nothing on a topic, or has been given more items since."""
    inbox = RoundInbox(workspace, topic, expert)
    return not inbox.readings or inbox.sent.is_empty() or expert in inbox.owing()


def topics(workspace: Workspace) -> list[str]:
    """The rounds that were opened and the inbox's subfolders, in their natural order."""
    folders = [
        as_unicode(name) for name in io.list_folders(workspace.inbox) if not is_skipped(name)
    ]
    names = {key(name): name for name in (*folders, *load_panel(workspace).rounds)}
    return in_natural_order(names.values())
