"""A panel: who is on it, what it ranks, by when, and whose word counts. All of it is optional.

`documents`, `roster`, `rounds` and `state` read the panel's tables, and `editing` changes them.
A run goes through `timeline`, `voices`, `admitting` and `carry_over` to its `evidence`.
`inbox` applies the same rules between runs, for `submitting`, `submissions` and `assigning`.
"""

from rankwalk.workspace.panel.assigning import assign_round
from rankwalk.workspace.panel.closing import close, reopen
from rankwalk.workspace.panel.editing import (
    add_experts,
    open_round,
    read_table,
    remove_expert,
    set_experts,
    set_items,
)
from rankwalk.workspace.panel.frozen import closed_file
from rankwalk.workspace.panel.roster import Expert
from rankwalk.workspace.panel.rounds import Closing, Round
from rankwalk.workspace.panel.settling import readings_of, save_reading, settle
from rankwalk.workspace.panel.sheets import pairs_to_judge
from rankwalk.workspace.panel.state import Panel, load_panel, panel_of
from rankwalk.workspace.panel.submissions import (
    Submission,
    attendance,
    last_list,
    owes,
    submission,
    topics,
)
from rankwalk.workspace.panel.submitting import preview, submit, submit_list, withdraw

__all__ = [
    "Closing", "Expert", "Panel", "Round", "Submission", "add_experts", "assign_round",
    "attendance", "close", "closed_file", "last_list", "load_panel", "open_round", "owes",
    "pairs_to_judge", "panel_of", "preview", "read_table", "readings_of", "remove_expert",
    "reopen", "save_reading", "set_experts", "set_items", "settle", "submission", "submit",
    "submit_list", "topics", "withdraw",
]  # fmt: skip
