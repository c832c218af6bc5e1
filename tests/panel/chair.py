"""Helpers for tests that run a panel."""

import time
from datetime import UTC, datetime

from workspace.desk import listing, write

from rankwalk.workspace import panel


def tick():
    """Now, apart from earlier and later files even by a file system's coarse clock."""
    time.sleep(0.012)
    now = datetime.now(UTC)
    time.sleep(0.012)
    return now


def deadline_passes(workspace, topic):
    write(workspace, "rounds.csv", f"topic,deadline\n{topic},{tick().isoformat()}\n")


def hand_in(workspace, expert, topic, items, **how):
    return panel.submit(workspace, listing(items).encode(), "list.csv", topic, expert, **how)


def table(*lists):
    """A file of several lists, each given as topic, expert and items."""
    rows = (f"{t},{e},{i},{n}\n" for t, e, items in lists for n, i in enumerate(items, 1))
    return "topic,expert,item,rank\n" + "".join(rows)


def views(run, topic):
    """Each expert's items, best first."""
    rows = run.lists.filter(topic=topic).sort("rank")
    rows = rows.filter("listed") if "listed" in rows else rows
    return {e: "".join(items) for e, items in rows.group_by("expert").agg("item").rows()}


def weights(run, topic):
    return dict(run.consensus.experts.filter(topic=topic).select("expert", "weight").rows())


def statuses(workspace, topic):
    return dict(panel.attendance(workspace, topic).select("expert", "status").rows())


def no_report(run, topic, checksum):
    return f"{topic}: {checksum}".encode()
