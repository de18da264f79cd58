"""A time zone that was set wrongly, and is corrected after the first import."""

from datetime import timedelta

import pytest

from tests.support import sound
from tests.support.station import RATE, after, file_of, only, statuses


def set_zone(station, old, new):
    settings = station.root / "offair.toml"
    settings.write_text(settings.read_text().replace(old, new))


@pytest.mark.parametrize("times", ["%FT%T", "%FT%T%z"], ids=["local schedule", "absolute schedule"])
def test_names_in_local_time_are_read_again(radio, times):
    radio.configure(recordings="pattern", pattern="%Y%m%d-%H%M%S.flac")
    rows = [
        f"{name},{radio.at(at):{times}},{radio.at(at + 10):{times}}" for name, at in (("A", 0), ("B", 3600))
    ]
    (radio.root / "schedule.csv").write_text("\n".join(["show,start,end", *rows]))
    for at in (0, 3600):
        path = radio.root / f"main/{radio.at(at):%Y%m%d-%H%M%S}.flac"
        radio.remember(sound.write(path, radio.aired(at, at + 10), rate=RATE))
    set_zone(radio, "Europe/Zurich", "Europe/London")
    assert "complete" in statuses(radio.run())

    set_zone(radio, "Europe/London", "Europe/Zurich")
    first, second = radio.run()["broadcasts"]

    radio.assert_aired(first, 0, 10)
    radio.assert_aired(second, 3600, 3610)
    assert radio.files("archive") == [file_of(first, ".flac"), file_of(second, ".flac")]


def test_xml_in_local_time_is_read_again(tv):
    def xml(start, end):
        first, last = (f"{after(tv.start_time, at):%F %T}" for at in (start, end))
        return f"<rec station='WKRN'><begin>{first}</begin><end>{last}</end></rec>".encode()

    paths = {"callsign": "/rec/@station", "start": "/rec/begin", "stop": "/rec/end"}
    tv.configure(xml=paths | {"timezone": "America/Chicago"})
    tv.record("news", 0, 120, xml=xml(0, 120))
    set_zone(tv, "America/Chicago", "America/Denver")
    assert statuses(tv.run()) == ["complete"]

    set_zone(tv, "America/Denver", "America/Chicago")
    report = tv.run()

    assert (only(report["broadcasts"])["start"], report["problems"]) == (tv.start_time.isoformat(), [])
    tv.assert_holds(".ts", 0, 120)
    assert len(tv.files("archive")) == 4 and not tv.files("recycle")


def test_what_was_archived_before_the_horizon_stays_as_it_is(radio):
    radio.start_time -= timedelta(days=40)
    radio.configure(("Show", 0, 10), recordings="pattern", pattern="%Y%m%d-%H%M%S.flac")
    sound.write(radio.root / f"main/{radio.at(0):%Y%m%d-%H%M%S}.flac", radio.aired(0, 10), rate=RATE)
    before = only(radio.run()["broadcasts"])

    set_zone(radio, "Europe/Zurich", "Europe/London")

    assert only(radio.run()["broadcasts"])["files"] == before["files"]
