"""Pictures and captions along a window, from a folder and from a bucket."""

from datetime import datetime

import pytest

from shared.domain.time import HOUR, SECOND, instant
from shared.settings import parse
from tests.support import video
from tests.support.station import CHICAGO, after, only
from tests.support.web import serving
from workers.web.wording import typed

WEEKEND = {"start": "17:30", "end": "17:31", "window": ["17:28", "17:34"], "cues": ["this is the news"]}
ROLL_UP = {202: "first line", 203: "first line\nsecond line", 204: "second line\n<b>third</b> line"}


def second_shown(tv, answer):
    (path := tv.root / "still.jpg").write_bytes(answer.body)
    return only(video.read_video(path, tv.start_time)) / video.FPS


def test_the_editor_shows_what_aired_at_each_time_and_where_nothing_was_recorded(tv):
    tv.configure(WEEKEND)
    tv.record("early", -120, 0)
    tv.record("late", 30, 240, lines={at - 30: text for at, text in ROLL_UP.items()})
    tv.run()
    with serving(tv) as site:
        path = only(site.get("/review").find("//a[contains(@class, 'primary')]/@href"))
        editor = site.get(path)
        tiles = dict(zip(editor.texts("//ol/li//time"), editor.find("//ol/li"), strict=True))
        assert "not recorded" in tiles["17:30:15"].text_content()
        for time, second in (("17:28:15", -105), ("17:31:00", 60)):
            assert second_shown(tv, site.get(only(tiles[time].xpath(".//img/@src")))) == second
        closer = site.get(only(tiles["17:31:00"].xpath("a/@href")).partition("#")[0])
        assert closer.texts("//ol/li//time")[:2] == ["17:30:45", "17:30:47"]
        preview = site.get(f"{site.broadcast('news')}/stills/start.jpg?start=17:32:07&end=17:33")
        assert second_shown(tv, preview) == 127

        captions = only(editor.find("//a[@class='load']/@href"))
        said = site.get(captions).texts("//li/span")
        assert (said[0], said[-1]) == ("It is 17:28:01", "It is 17:33:56")
        assert said.count("second line") == 1
        assert "<b>third</b> line" in said

        next(each for each in tv.files("archive") if each.suffix == ".srt").rename(tv.root / "away.srt")
        assert "no longer where the catalogue has it" in site.get(captions).text
        refused = site.post(site.broadcast("news"), action="clip", editor="", start="17:31", end="soon")
        assert refused.status == 400
        assert refused.find("//*[@class='editor']//input[@name='end']/@value") == ["soon"]

        site.post(site.broadcast("news"), action="clip", editor="", start="17:31", end="17:32")
        for page in ("/review", path):  # so that nobody clips it again while no worker runs
            assert "Stored: clip 17:31\N{EN DASH}17:32." in site.get(page).text


def test_captions_come_from_another_recording_where_the_first_has_a_hole(tv):
    tv.configure(WEEKEND)
    tv.record("holed", -120, 240)
    tv.record("patch", -10, 70, lines={40: "only on the patch"})
    halves = [
        video.write_video(
            tv.root / "half.ts", after(tv.start_time, start), length, clock=start + 120
        ).read_bytes()
        for start, length in ((-120, 120), (60, 180))
    ]
    (tv.root / "inbox/holed.ts").write_bytes(b"".join(halves))
    tv.dropped.clear()
    tv.run()
    with serving(tv) as site:
        assert "17:30:30 only on the patch" in site.get(f"{site.broadcast('news')}/captions").text


def test_pictures_captions_and_ranges_come_from_a_bucket_too(tv, s3):
    tv.configure(WEEKEND, general={"archive": f"{s3.url}/archive", "recycle": f"{s3.url}/recycle"})
    # Padded, so that a picture needs only a part of the file.
    tv.record("window", -120, 240)
    stream = tv.root / "inbox/window.ts"
    video.write_video(stream, tv.start_time.replace(minute=28), 360, "-muxrate", "600k")
    content = stream.read_bytes()
    tv.dropped.clear()
    tv.run()
    with serving(tv) as site:
        path = site.broadcast("news")
        for second in (-120, 61, 239):
            still = site.get(f"{path}/stills/{instant(tv.start_time) + second * SECOND}.jpg")
            assert second_shown(tv, still) == second
        assert "It is 17:28:01" in site.get(f"{path}/captions").text
        file = only(site.get(path).find("//*[@id='recordings']//a/@href"))
        assert site.get(file, {"Range": "bytes=1000-1999"}).body == content[1000:2000]
        assert site.get(file).body == content


@pytest.mark.parametrize(("hours", "text"), [(0, "00:30:00"), (1, "01:30:00-0500"), (2, "01:30:00-0600")])
def test_a_time_that_the_clocks_repeat_is_offered_with_its_offset(tmp_path, hours, text):
    own = {"recordings": "iso8601", "inboxes": ["in"], "default_show": "Mix", "schedule": {"csv": "a.csv"}}
    channel = parse({"timezone": CHICAGO.key, "channels": {"one": own}}, tmp_path).channels["one"]
    assert typed(instant(datetime(2026, 11, 1, 0, 30, tzinfo=CHICAGO)) + hours * HOUR, channel) == text
