"""Upload a file, see how it is read, and only then submit it.

The file waits in the store meanwhile, so that it outlasts a reload and a restart.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256

from starlette.responses import Response

from rankwalk.errors import AmbiguousError, Choice, InputError
from rankwalk.site.expert import rounds
from rankwalk.site.links import digest
from rankwalk.site.visit import Upload, Visit
from rankwalk.workspace import panel


@dataclass
class Trial:
    """What a file comes to: a list, a question with its readings, or faults."""

    preview: panel.Submission | None = None
    question: str = ""
    readings: Sequence[Choice] = ()
    choice: Choice | None = None
    faults: Sequence[InputError] = ()


def show(visit: Visit) -> Response:
    round_ = rounds.asked_round(visit)
    if not round_.is_open:
        return rounds.show(visit)
    upload = _waiting(visit)
    trial = _try(visit, upload) if upload else Trial()
    return visit.show("expert/upload", round=round_, upload=upload, trial=trial)


def keep(visit: Visit) -> Response:
    rounds.asked_round(visit).require_open(late_ok=False)
    file = visit.require_upload()
    name = file.name.replace("\0", "").encode(errors="replace")
    visit.workspace.store.write(_key(visit), name + b"\0" + file.content)
    return visit.go("upload", topic=visit.topic)


def submit(visit: Visit) -> Response:
    topic, upload = rounds.asked_round(visit).topic, _waiting(visit)
    if upload is None:  # the button was pressed twice
        return visit.go("round", topic=topic)
    if sha256(upload.content).hexdigest() != visit.typed("checksum"):
        raise InputError("you have uploaded another file since; check it below, then submit")
    choice = _try(visit, upload).choice
    reading = choice.settings if choice else None
    panel.submit(
        visit.workspace, upload.content, upload.name, topic, visit.expert, reading, late_ok=False
    )
    visit.workspace.store.remove(_key(visit))
    return visit.go("round", topic=topic)


def discard(visit: Visit) -> Response:
    visit.workspace.store.remove(_key(visit))
    return visit.go("upload", topic=visit.topic)


def _key(visit: Visit) -> str:
    return f"store/site/uploads/{visit.holder.id}-{digest(visit.topic)}"


def _waiting(visit: Visit) -> Upload | None:
    name, found, content = (visit.workspace.store.read(_key(visit)) or b"").partition(b"\0")
    return Upload(name.decode(), content) if found else None


def _try(visit: Visit, upload: Upload) -> Trial:
    """Only the readings by which the file would count as this expert's are offered."""
    preview = partial(
        panel.preview, visit.workspace, upload.content, upload.name, visit.topic, visit.expert
    )
    try:
        return Trial(preview())
    except AmbiguousError as error:
        question, choices = error.question, error.readings
    except InputError as error:
        return Trial(faults=getattr(error, "faults", ()) or [error])
    readings, faults = [], []
    for each in choices:
        try:
            preview(each.settings)
            readings.append(each)
        except InputError as error:
            faults.append(error)
    choice = visit.chosen(readings)
    found = preview(choice.settings) if choice else None
    return Trial(found, question, readings, choice, [] if readings else faults)
