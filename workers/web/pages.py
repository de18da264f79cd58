"""The calendar, the lists and a broadcast's page."""

from datetime import timedelta

from flask import Blueprint, abort, render_template, request

from shared import clock
from shared.db import broadcasts
from shared.db.models import Broadcast
from shared.domain.time import local
from shared.operations import calendar, listings, overrides, report, troubles
from shared.operations.explain import explain
from shared.settings import Channel
from workers.web import downloads, lookups, timeline
from workers.web.lookups import settings

routes = Blueprint("pages", __name__)

_PERIOD = timedelta(weeks=4)
_DOUBTFUL_SHOWN = 12


def render(template: str, **values: object) -> str:
    """With the counts that the navigation shows."""
    waiting = {"review": listings.review_count(settings()), "problems": troubles.count(settings())}
    return render_template(template, waiting=waiting, **values)


def overrides_of(row: Broadcast, channel: Channel) -> dict[str, object]:
    """For every page with a form that overrides the broadcast."""
    standing = overrides.standing(row, channel)
    return {
        "standing": standing,
        "seen": overrides.revision(standing),
        "stored": overrides.stored(row, channel),
        "refusals": overrides.refusals(row, channel),
    }


@routes.get("/")
def overview() -> str:
    todays = {name: local(clock.now(), each.timezone).date() for name, each in settings().channels.items()}
    last = lookups.day(text) if (text := request.args.get("to")) else max(todays.values())
    dates = [last - timedelta(days) for days in reversed(range(_PERIOD.days))]
    built = calendar.build(settings(), dates)
    return render(
        "calendar.html",
        calendar=built,
        channels=settings().channels,
        statuses=calendar.WORST_FIRST,
        dates=dates,
        todays=todays,
        earlier=last - _PERIOD,
        later=last + _PERIOD,
        doubtful=listings.entries_of(settings(), built.doubtful[:_DOUBTFUL_SHOWN]),
    )


@routes.get("/days/<on>/<path:name>")
def day(on: str, name: str) -> str:
    channel = settings().channels.get(name) or abort(404, "There is no such channel.")
    shown = lookups.day(on)
    span = report.days(channel, shown, shown)
    return render(
        "day.html",
        channel=channel,
        day=shown,
        earlier=shown - timedelta(1),
        later=shown + timedelta(1),
        axis=timeline.Axis(span, channel),
        entries=report.entries(settings(), report.starting_in(channel, span)),
    )


@routes.get("/search")
def search() -> str:
    text = request.args.get("q", "").strip()[:200]
    return render("search.html", text=text, page=listings.search(settings(), text, lookups.page_number()))


@routes.get("/problems")
def problems(error: str = "") -> str:
    return render("problems.html", page=listings.problems(settings(), lookups.page_number()), error=error)


@routes.get("/recycling")
def recycling() -> str:
    page = listings.recycling(lookups.page_number())
    recorded = listings.recorded_at(page.items)
    return render("recycling.html", page=page, recorded=recorded, channels=settings().channels)


@routes.get("/broadcasts/<id:broadcast_id>")
def broadcast(broadcast_id: int, error: str = "") -> str:
    # First, so that whatever a worker changes while the page is made has it reloaded.
    progress = _progress(lookups.broadcast(broadcast_id))
    row = lookups.broadcast(broadcast_id)
    explanation = explain(settings(), row)
    return render(
        "broadcast.html",
        explanation=explanation,
        entry=explanation.entry,
        timeline=timeline.of(explanation),
        playable=downloads.playable(explanation.entry.files),
        progress=progress,
        error=error,
        **overrides_of(row, explanation.entry.channel),
    )


@routes.get("/broadcasts/<id:broadcast_id>/progress")
def progress(broadcast_id: int) -> dict[str, str]:
    return {"progress": _progress(lookups.broadcast(broadcast_id))}


def _progress(row: Broadcast) -> str:
    """What the workers have yet to do for it, if anything. The page reloads when this changes."""
    if overrides.stored(row, settings().channels[row.channel]):
        return "stored"
    return "changing" if broadcasts.is_changing(row.id) and not row.failed else ""
