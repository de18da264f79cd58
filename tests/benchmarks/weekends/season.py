"""One show's weekends, handed to the offair command one by one, under each of three settings."""

import shutil
from datetime import datetime, timedelta
from typing import NamedTuple

from tests.benchmarks.weekends import recorder
from tests.benchmarks.weekends.airing import CUE, Director
from tests.support.station import CHICAGO, Station, after

WINDOW, LENGTH, PADDING, TOLERANCE = 300, 90, 10, 5  # seconds
FIRST_SATURDAY = datetime(2026, 1, 3, 17, tzinfo=CHICAGO)
SIGNS = {"both": ("cues", "theme"), "cue": ("cues",), "theme": ("theme",)}  # by channel


class Trial(NamedTuple):
    opens: datetime
    channel: str
    aired: bool
    outcome: str  # at the season's end: found, review, wrong, or another status
    was_wrong: bool  # after its own run
    traits: set


def play(rng, sounds, promos, weekends, root):
    """The trials of a station that starts with an empty archive."""
    director, station = Director(rng, sounds, WINDOW, LENGTH, promos), Station(root)
    _configure(station, director.usual_start, recorder.save_theme(rng, director.theme, root))
    history = []
    for week in range(weekends):
        opens, airing = FIRST_SATURDAY + timedelta(weeks=week), director.direct()
        _drop(rng, airing, opens, root)
        start = None if airing.start is None else after(opens, airing.start)
        history.append((opens, start, airing.traits, _outcomes(station.run(opens), start)))
    return [
        Trial(opens, channel, start is not None, outcome, at_first[channel] == "wrong", traits)
        for opens, start, traits, at_first in history
        for channel, outcome in _outcomes(station.report(opens), start).items()
    ]


def _configure(station, usual_start, theme):
    def clock(seconds):
        return f"{after(FIRST_SATURDAY, seconds):%T}"

    show = {"name": "News", "days": ["sat"], "start": clock(usual_start), "end": clock(usual_start + LENGTH)}
    show["window"] = [clock(0), clock(WINDOW)]
    settings = {"cues": [CUE], "theme": theme}
    channels = {
        name: {
            "recordings": "sidecar",
            "inboxes": [f"in/{name}"],
            "callsigns": ["WKRN"],
            "formats": [],
            "shows": [show | {sign: settings[sign] for sign in signs}],
        }
        for name, signs in SIGNS.items()
    }
    station.write_settings(channels, timezone=CHICAGO.key, padding=f"{PADDING}s")


def _drop(rng, airing, opens, root):
    first, *others = (root / "in" / name for name in SIGNS)
    recorder.record(rng, airing, opens, first)
    for inbox in others:
        shutil.copytree(first, inbox, dirs_exist_ok=True)


def _outcomes(report, start):
    return {broadcast["channel"]: _outcome(broadcast, start) for broadcast in report["broadcasts"]}


def _outcome(broadcast, start):
    if not broadcast["files"]:
        return broadcast["status"]
    off_by = start and abs(datetime.fromisoformat(broadcast["start"]) - start)
    return "found" if start and off_by <= timedelta(seconds=TOLERANCE) else "wrong"
