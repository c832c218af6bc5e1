"""An expert's pages. Each asks the panel about `visit.expert` alone, whom the link names."""

from rankwalk.site.access import Page
from rankwalk.site.expert import ballot, rounds, upload

PAGES = (
    Page("", rounds.show_all),
    Page("round", rounds.show, {"withdraw": rounds.withdraw}),
    Page("ballot", ballot.show, {"submit": ballot.submit}),
    Page(
        "upload",
        upload.show,
        {"read": upload.keep, "submit": upload.submit, "discard": upload.discard},
    ),
)
