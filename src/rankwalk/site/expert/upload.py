"""Upload a file, see how it is read, and only then submit it.

The file waits in the store meanwhile, so that it outlasts a reload and a restart.
"""

from hashlib import sha256
from typing import Any

from starlette.responses import Response

from rankwalk.errors import AmbiguousError, Choice, InputError
from rankwalk.site.expert import rounds
from rankwalk.site.links import digest
from rankwalk.site.visit import Upload, Visit
from rankwalk.workspace import panel


def show(visit: Visit) -> Response:
    round_ = rounds.asked_round(visit)
    if not round_.is_open:
        return rounds.show(visit)
    values: dict[str, Any] = {"ambiguity": None, "choice": None, "preview": None, "faults": ()}
    if upload := _waiting(visit):
        values["checksum"] = sha256(upload.content).hexdigest()
        try:
            values["ambiguity"] = ambiguity = _ambiguity(visit, upload)
            values["choice"] = choice = visit.chosen(ambiguity.readings if ambiguity else ())
            if choice or not ambiguity:
                values["preview"] = _preview(visit, upload, choice)
        except InputError as error:
            values["faults"] = getattr(error, "faults", ()) or (error,)
    return visit.show("expert/upload", round=round_, upload=upload, **values)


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
    ambiguity = _ambiguity(visit, upload)
    choice = visit.chosen(ambiguity.readings if ambiguity else ())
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


def _preview(visit: Visit, upload: Upload, choice: Choice | None = None) -> panel.Submission:
    reading = choice.settings if choice else None
    return panel.preview(
        visit.workspace, upload.content, upload.name, visit.topic, visit.expert, reading
    )


def _ambiguity(visit: Visit, upload: Upload) -> AmbiguousError | None:
    try:
        _preview(visit, upload)
    except AmbiguousError as error:
        return error
    return None
