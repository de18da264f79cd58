"""What the pages show, and what their buttons do."""

from datetime import datetime, timedelta
from urllib.parse import quote
from zoneinfo import ZoneInfo

import pytest

from tests.support.station import ZURICH, Radio, only, statuses
from tests.support.web import serving

ODD_NAME = "Zürich <script>alert(1)</script> 100%"


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    station = Radio(tmp_path_factory.mktemp("station"))
    hourly = [(f"Hour {number}", -60 * number - 600, -60 * number - 540) for number in range(60)]
    station.configure((ODD_NAME, 0, 60), ("Lunch", 60, 120), *hourly, max_gap="1s")
    station.record(0, 60, samples=station.aired(0, 60, silent=[(10, 25), (40, 55)]))
    station.record(0, 60, "backup", samples=station.aired(0, 60, silent=[(40, 55)]))
    station.record(60, 90)
    station.run()
    return station


@pytest.fixture(scope="module")
def site(station):
    with serving(station) as site:
        yield site


def test_a_day_in_the_calendar_takes_its_worst_status_and_counts_the_rest(station, site):
    day = only(site.get("/").find(f"//a[contains(@title, '{station.start_time.date()}')]"))
    assert day.get("class") == "day missing"
    assert day.get("title").endswith("60 missing, 1 partial, 1 complete")
    badges = site.get(day.get("href")).texts("//li/span[contains(@class, 'badge')]")
    assert badges == ["missing"] * 60 + ["complete", "partial"]


def test_the_calendar_ends_on_the_day_asked_for(station, site):
    day = station.start_time.date()
    assert "1 complete" in site.get(f"/?to={day}").text
    assert "0 complete" in site.get(f"/?to={day - timedelta(1)}").text


@pytest.mark.parametrize("words", ["zurich", " ZÜRICH ", "100% zür", "%", "<script>"])
def test_search_ignores_case_accents_and_order_and_shows_names_as_text(site, words):
    page = site.get(f"/search?q={quote(words)}")
    assert page.texts("//a[@class='show']") == [ODD_NAME]
    assert page.find("//script[not(@src)]") == []


def test_search_pages_from_the_newest_and_repeats_nothing(site):
    first = site.get("/search?q=hour")
    second = site.get(only(first.find("//a[@rel='next']/@href")))
    shows = [show for page in (first, second) for show in page.texts("//a[@class='show']")]
    assert shows == [f"Hour {number}" for number in range(60)]
    assert second.find("//a[@rel='next']") == []


def test_the_timeline_shows_which_recorder_gave_which_span_and_dead_air(site):
    page = site.get(site.broadcast("zurich"))
    assert page.texts("//*[@class='timeline']/span") == ["main", "backup"]
    steps = page.texts("//*[@class='steps']/li")
    assert any("backup: " in step for step in steps)
    assert any(step.endswith("10:00:55 dead air (15s)") for step in steps)
    assert "archived" in page.texts("//*[@id='log']")[0]


def test_the_timeline_places_a_gap(site):
    gap = only(site.get(site.broadcast("lunch")).find("//rect[@class='gap']"))
    assert (gap.get("x"), gap.get("width")) == ("50.000%", "50.000%")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/?to=soon", 400),
        ("/?to=0001-01-01", 400),
        ("/days/2026-02-30/rabe", 400),
        ("/days/2026-02-03/other", 404),
        ("/broadcasts/999999", 404),
        (f"/broadcasts/{'9' * 30}", 404),
        (f"/broadcasts/1/stills/{'9' * 30}.jpg", 404),
        ("/broadcasts/1/clip?from=9&to=x", 200),
        (f"/recycling?page={'9' * 30}", 200),
        ("/search?q=%00&page=-1", 200),
        ("/review?page=x", 200),
    ],
)
def test_a_mistyped_address_gets_a_plain_answer(site, path, status):
    answer = site.get(path)
    assert answer.status == status
    assert answer.text


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"action": "clip", "start": "noon", "end": "10:01"}, "'noon' is not a time"),
        ({"action": "clip"}, "is not a time"),
        ({"action": "undo"}, "has no override to undo"),
        ({"action": "replace"}, "needs the path of a file"),
        ({"action": "replace", "path": "schedule.csv"}, "is outside the inboxes"),
        ({"action": "replace", "path": "main/../schedule.csv"}, "is outside the inboxes"),
    ],
)
def test_a_refused_override_says_why_and_keeps_what_was_typed(site, fields, cause):
    answer = site.post(site.broadcast("lunch"), reason="as typed", **fields)
    assert answer.status == 400
    assert cause in only(answer.texts("//*[@role='alert']"))
    assert set(answer.find("//input[@name='reason']/@value")) == {"as typed"}
    assert "Stored" not in answer.text


def test_accept_dismiss_clip_and_undo_do_what_their_commands_do(radio):
    radio.configure(("Half", 0, 40), ("None", 40, 80), ("Late", 100, 120), max_gap="1s")
    radio.record(0, 20)
    radio.record(95, 130)
    radio.run()
    with serving(radio) as site:
        assert site.post(site.broadcast("half"), action="accept", reason="good enough").status == 303
        site.post(site.broadcast("none"), action="dismiss")
        site.post(site.broadcast("late"), action="clip", start=" 10:01:45 ", end="10:02:05")
        assert "Stored: accept." in site.get(site.broadcast("half")).text
        half, none, late = radio.run()["broadcasts"]
        radio.assert_aired(half, 0, 40, silent=[(20, 40)])
        radio.assert_aired(late, 105, 125)
        assert none["status"] == "dismissed"
        assert "on the web page (127.0.0.1): good enough" in site.get(site.broadcast("half")).text
        assert "Needs attention" not in site.get("/").text

        site.post(site.broadcast("none"), action="undo")
        assert statuses(radio.run())[1] == "missing"


def test_replace_offers_a_recycled_recording(tv):
    tv.configure()
    tv.record("close", 0, 120)
    wide = tv.record("wide", -5, 125)
    tv.run()
    with serving(tv) as site:
        recycled = site.get("/recycling").texts("//main//li")
        assert len(recycled) == 4
        assert all(row.startswith("wide.") for row in recycled)
        day = only(set(site.get("/recycling").find("//a[.='its day']/@href")))
        page = site.get(path := only(site.get(day).find("//a[@class='show']/@href")))
        choice = only(page.find("//input[@name='recording'][contains(@value, 'wide')]/@value"))
        assert site.post(path, action="replace", recording=choice, path="").status == 303
    assert wide[".ts"] in [file["sha256"] for file in only(tv.run()["broadcasts"])["files"]]


def test_problems_are_paged_with_their_reasons_and_can_be_acknowledged_or_retried(radio):
    radio.configure(("Show", 0, 20))
    radio.record(0, 20).write_bytes(b"not sound")
    radio.dropped.clear()
    for number in range(55):
        (radio.root / "main" / f"stray\n<b>{number:02}%41.txt").write_text("notes")
    radio.record(7200, 7210)  # which no show claims
    reasons = [problem["reason"].replace("`", "") for problem in radio.run()["problems"]]
    with serving(radio) as site:
        first, last = site.get("/problems"), site.get("/problems?page=2")
        assert "offair report" in first.texts("//li//code") + last.texts("//li//code")
        assert first.texts("//li/div/p[1]") + last.texts("//li/div/p[1]") == reasons
        path = last.find("//input[@name='path']/@value")[-1]
        assert site.post("/problems", path=path).status == 303
        assert len(radio.report()["problems"]) == len(reasons) - 1
        assert site.post("/problems", path="nowhere").status == 400
        assert "1 job(s) queued again" in site.get(site.post("/retry").headers["Location"]).text


def test_the_page_makes_the_tables_and_outlives_a_database_outage(radio, postgres, postgres_url):
    radio.configure(general={"database": postgres_url})
    postgres.stop()
    try:
        with serving(radio) as site:
            for _ in range(2):
                postgres.stop()
                answer = site.get("/")
                assert answer.status == 503
                assert "the database cannot be used" in answer.text
                postgres.start()
                paths = ("/", "/search?q=a", "/review", "/problems", "/recycling", "/days/2026-06-01/rabe")
                assert {site.get(path).status for path in paths} == {200}
    finally:
        postgres.start()


def test_the_day_on_which_the_clocks_go_back_has_round_ticks_and_tells_its_two_hours_apart(radio):
    radio.start_time = datetime(2025, 10, 26, 2, tzinfo=ZURICH)
    radio.configure(("First", 0, 3600), ("Second", 3600, 7200), ("Flash", 7200, 7210))
    radio.record(7200, 7210)
    radio.run()
    with serving(radio) as site:
        day = site.get("/days/2025-10-26/rabe")
    assert day.texts("//*[@class='ticks']/text") == ["00:00", "06:00", "12:00", "18:00", "00:00"]
    times = [text.split("\N{EN DASH}") for text in day.texts("//*[@class='when']")]
    assert times[:2] == [["02:00 CEST", "02:00 CET"], ["02:00 CET", "03:00"]]
    assert float(only(day.find("//rect[@class='complete']/@width")).rstrip("%")) > 0.5  # short, but it shows


def test_each_channel_has_its_own_today(radio):
    zones = ("Pacific/Kiritimati", "Pacific/Pago_Pago")  # 25 hours apart
    own = {"recordings": "iso8601", "schedule": {"csv": "schedule.csv"}}
    channels = {f"c{n}": own | {"inboxes": [f"in{n}"], "timezone": zone} for n, zone in enumerate(zones)}
    radio.write_settings(channels, timezone="UTC")
    with serving(radio) as site:
        before = [str(datetime.now(ZoneInfo(zone)).date()) for zone in zones]
        marked = [link.split("/")[2] for link in site.get("/").find("//a[contains(@class, 'today')]/@href")]
    assert marked in (before, [str(datetime.now(ZoneInfo(zone)).date()) for zone in zones])


def test_a_cancelled_broadcast_is_not_called_complete(radio):
    radio.configure(("Other", 0, 20), ("Cancelled", 20, 40))
    radio.record(0, 40)
    radio.run()
    with serving(radio) as site:
        path = site.broadcast("cancelled")
        radio.configure(("Other", 0, 20))
        radio.run()
        page = site.get(path)
    assert page.texts("//h1") == ["Cancelled"]
    assert "no longer in the schedule" in page.text
