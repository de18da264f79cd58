"""The buttons. Each does what its command does."""

from typing import get_args
from urllib.parse import unquote

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from shared.db.models import Broadcast
from shared.errors import OffairError, UsageError
from shared.logs import printable
from shared.messages import Action
from shared.operations import overrides, troubles, when
from workers.web import guard, lookups, pages, review
from workers.web.lookups import settings

routes = Blueprint("actions", __name__)


@routes.post("/broadcasts/<id:broadcast_id>")
def override(broadcast_id: int) -> ResponseReturnValue:
    try:
        wish = _wish(lookups.broadcast(broadcast_id))
        overrides.submit(settings(), wish, any_file=False, seen=request.form.get("seen"))
    except (OffairError, OSError) as error:
        page = review.editor if "editor" in request.form else pages.broadcast
        return page(broadcast_id, printable(error)), 400 if isinstance(error, UsageError) else 503
    return redirect(url_for("pages.broadcast", broadcast_id=broadcast_id), 303)


def _wish(broadcast: Broadcast) -> overrides.Wish:
    if broadcast.cancelled:  # its time may be another broadcast's by now
        raise UsageError("this broadcast is no longer in the schedule")
    channel = settings().channels[broadcast.channel]
    return overrides.Wish(
        _action(),
        channel.name,
        when.naming(broadcast, channel),
        guard.person(),
        _typed("reason"),
        path=_typed("path") or request.form.get("recording"),
        start=_typed("start") or None,
        end=_typed("end") or None,
    )


def _action() -> Action:
    known: dict[str, Action] = {action: action for action in get_args(Action)}
    return known.get(_typed("action")) or abort(400, "There is no such override.")


def _typed(name: str) -> str:
    return request.form.get(name, "").strip()


@routes.post("/problems")
def acknowledge() -> ResponseReturnValue:
    path = unquote(request.form.get("path", ""))  # quoted, since browsers rewrite line breaks in a form
    if "\0" in path:
        abort(400, "That is not a path.")
    try:
        troubles.acknowledge(path, guard.person())
    except UsageError as error:
        return pages.problems(printable(error)), 400
    return redirect(url_for("pages.problems", page=lookups.page_number()), 303)


@routes.post("/retry")
def retry() -> ResponseReturnValue:
    return redirect(url_for("pages.problems", retried=troubles.retry(settings(), guard.person())), 303)
