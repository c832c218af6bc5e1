"""The owner's pages."""

from rankwalk.site.access import Page
from rankwalk.site.owner import files, opening, reports, roster, rounds

PAGES = (
    Page("", rounds.show_all),
    Page(
        "round",
        rounds.show,
        {"assign": rounds.assign, "close": rounds.close, "reopen": rounds.reopen},
    ),
    Page("settings", opening.show, {"save": opening.save}),
    Page(
        "experts",
        roster.show_all,
        {
            "add": roster.add,
            "replace": roster.replace,
            "invite-new": roster.invite_new,
            "invite-all": roster.invite_all,
        },
    ),
    Page(
        "expert",
        roster.show,
        {
            "save": roster.save,
            "invite": roster.invite,
            "revoke": roster.revoke,
            "remove": roster.remove,
        },
    ),
    Page("files", files.show_all),
    Page("file", files.show, {"settle": files.settle, "admit": files.admit}),
    Page("reports", reports.show_all),
    Page("reports/{run}", reports.show_run),
    Page("closed/{number:int}", reports.show_closed),
)
