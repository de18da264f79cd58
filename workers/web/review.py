"""The review queue, and the editor in which a show's start and end are set."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, Response, abort, render_template, request

from shared.db.models import Broadcast
from shared.domain.spans import Span, clip, hull
from shared.domain.time import DAY, HOUR, MILLISECOND, SECOND, Instant
from shared.errors import BadContent
from shared.operations import listings, overrides, report, when
from shared.settings import Channel
from workers.web import footage, lookups, pages, timeline, wording
from workers.web.lookups import settings

routes = Blueprint("review", __name__)

_MOST_TILES = 24
_NEARBY = 12 * HOUR  # as far as a clip may be from its broadcast


class Tile(NamedTuple):
    span: Span
    picture: Instant | None  # None if nothing was recorded


@routes.get("/review")
def queue() -> str:
    page = listings.review_queue(settings(), lookups.page_number())
    stored = {each.broadcast.id: overrides.stored(each.broadcast, each.channel) for each in page.items}
    return pages.render("queue.html", page=page, stored=stored)


@routes.get("/broadcasts/<id:broadcast_id>/clip")
def editor(broadcast_id: int, error: str = "") -> str:
    broadcast = lookups.broadcast(broadcast_id)
    (entry,) = report.entries(settings(), [broadcast])
    reels = footage.reels(broadcast, broadcast.reach)
    window = _window(broadcast, reels)
    view = _view(window)
    return pages.render(
        "editor.html",
        entry=entry,
        axis=timeline.Axis(window, entry.channel),
        held=clip((span for reel in reels for span in reel.held), window),
        view=view,
        tiles=_tiles(view, reels),
        clock=_clock(window, entry.channel),
        error=error,
        **pages.overrides_of(broadcast, entry.channel),
    )


@routes.get("/broadcasts/<id:broadcast_id>/captions")
def captions(broadcast_id: int) -> str:
    """Apart from the editor, which need not wait while hours of captions are read."""
    broadcast = lookups.broadcast(broadcast_id)
    reels = footage.reels(broadcast, broadcast.reach)
    said, faults = footage.captions(reels, _view(_window(broadcast, reels)))
    channel = settings().channels[broadcast.channel]
    return render_template("captions.html", said=said, faults=faults, channel=channel)


@routes.get("/broadcasts/<id:broadcast_id>/stills/<int(signed=True):at>.jpg")
def still(broadcast_id: int, at: Instant) -> Response:
    return _picture(lookups.broadcast(broadcast_id), at)


@routes.get("/broadcasts/<id:broadcast_id>/stills/<any(start, end):edge>.jpg")
def edge(broadcast_id: int, edge: str) -> Response:
    """The first or last picture of a clip, with its times read as `clip` will read them."""
    broadcast = lookups.broadcast(broadcast_id)
    channel = settings().channels[broadcast.channel]
    span = when.clip_span(broadcast, channel, request.args.get("start", ""), request.args.get("end", ""))
    return _picture(broadcast, span.start if edge == "start" else span.end - 200 * MILLISECOND)


def _picture(broadcast: Broadcast, at: Instant) -> Response:
    moment = Span(at, at + SECOND)
    reels = footage.reels(broadcast, moment) if broadcast.reach.widened(_NEARBY).overlaps(moment) else []
    reel = footage.showing(reels, moment) or abort(404, "Nothing was recorded at that time.")
    try:
        jpeg = footage.still(reel, at)
    except BadContent as error:
        abort(404, str(error))
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=300"})


def _window(broadcast: Broadcast, reels: Sequence[footage.Reel]) -> Span:
    """Where the show may be, and as much of the hour around it as its recordings hold; in whole seconds."""
    held = clip((span for reel in reels for span in reel.held), broadcast.reach.widened(HOUR))
    start, end = hull([broadcast.reach, *held])
    return Span(round(start / SECOND) * SECOND, round(end / SECOND) * SECOND)


def _view(window: Span) -> Span:
    """The part of the window that is zoomed in on."""
    asked = Span(request.args.get("from", window.start, int), request.args.get("to", window.end, int))
    return next(iter(clip([asked], window)), window)


def _tiles(view: Span, reels: Sequence[footage.Reel]) -> list[Tile]:
    step = timeline.round_step(view.length, _MOST_TILES)
    held = [span for reel in reels for span in reel.held]
    spans = [Span(at, min(at + step, view.end)) for at in range(view.start, view.end, step)]
    return [Tile(span, next((part.start for part in clip(held, span)), None)) for span in spans]


def _clock(window: Span, channel: Channel) -> dict[str, int]:
    """For the script, in seconds: the zone's offsets before and after the clocks change, and when they do."""
    around = range(window.start - DAY, window.end + DAY, SECOND)
    before, after = (wording.offset(at, channel) for at in (around[0], around[-1]))
    change = around[bisect_left(around, True, key=lambda at: wording.offset(at, channel) == after)]
    return {"before": before // SECOND, "after": after // SECOND, "change": change // SECOND}
