import gzip
from datetime import time

import pytest

from shared.domain.slots import Search, Slot
from shared.domain.wall_clock import ALL_TIME
from shared.domain.weekly import WeeklyShow
from shared.errors import SystemFault
from shared.schedule import xmltv
from shared.schedule.guided import GuidedSchedule
from shared.schedule.weekly import WeeklySchedule
from shared.schedule.xmltv import XmltvSchedule
from tests.support.slots import CHICAGO, airings, between

DOCTYPE = '<?xml version="1.0"?>\n<!DOCTYPE tv SYSTEM "xmltv.dtd">\n'
WINDOW = time(16), time(19)


def saturday(start, end):
    return between(f"2026-06-06 {start}", end, CHICAGO)


def channel(channel_id, name):
    return f'<channel id="{channel_id}"><display-name>{name}</display-name></channel>'


def programme(title, start="1730", stop="1800", on="i1", more=""):
    times = {"start": start, "stop": stop}
    spelt = (f'{key}="{f"20260606{at}00 -0500" if len(at) == 4 else at}"' for key, at in times.items() if at)
    return f'<programme channel="{on}" {" ".join(spelt)}><title>{title}</title>{more}</programme>'


@pytest.fixture
def guide(tmp_path):
    def guide(*elements, channel_id=None, head=DOCTYPE, tail="</tv>", moves=()):
        path = tmp_path / "guide.xml"
        path.write_text(head + "<tv>" + "\n".join(elements) + tail)
        return XmltvSchedule(
            path, CHICAGO, ["ABC", "WKRN"], channel_id, WeeklySchedule(moves, CHICAGO).longest_airings()
        )

    return guide


def test_a_programme_gives_its_first_title_presenters_and_description(guide):
    more = "<title>Nouvelles</title><desc> Today </desc><credits><presenter>Al</presenter></credits>"

    listing = guide(programme(" World\n News ", more=more)).read(ALL_TIME)

    assert listing.slots == (Slot("World News", saturday("17:30", "18:00"), "Al", "Today"),)
    assert listing.known_from == saturday("17:30", "18:00").start


@pytest.mark.parametrize(
    "start", ["20260606220000", "2026060622", "202606061700-0500", "20260606220000 GMT", "20260606170000 CDT"]
)
def test_a_time_may_be_partial_and_is_utc_without_a_zone(guide, start):
    assert airings(guide(programme("News", start)).read(ALL_TIME)) == [("News", saturday("17:00", "18:00"))]


@pytest.mark.parametrize(
    "start",
    [
        "2026-06-06T17:00:00-05:00",
        "2026-06-06 17:00 -0500",
        "20260606T220000Z",
        "20260606170000.000 -0500",
        "20260606170000 -05",
    ],
)
def test_a_time_with_a_zone_may_be_spelt_as_in_iso_8601(guide, start):
    assert airings(guide(programme("News", start)).read(ALL_TIME)) == [("News", saturday("17:00", "18:00"))]


@pytest.mark.parametrize("start", ["2026-06-06 17:00:00", "2026-06-06T17:00", "2026-06"])
def test_another_spelling_without_a_zone_is_refused(guide, start):
    with pytest.raises(SystemFault, match="write it as 20260601173000 -0500"):
        guide(programme("News", start)).read(ALL_TIME)


def test_blank_lines_may_come_before_the_declaration(guide):
    head = "\r\n \n" + DOCTYPE

    assert airings(guide(programme("News"), head=head).read(ALL_TIME))[0][0] == "News"
    with pytest.raises(SystemFault, match="line 5: the start 'soon!'"):
        guide(programme("News", "soon!"), head=head).read(ALL_TIME)


def test_a_missing_stop_is_the_next_start_on_that_channel(guide):
    elements = programme("B", "1800", "", "abc"), programme("A", "1730", "", "abc"), programme("X", "1745")

    first, last = guide(*elements).read(ALL_TIME).slots

    assert first == Slot("A", saturday("17:30", "18:00"))
    assert "line 3: 'B' has no readable end" in last.fault


@pytest.mark.parametrize(
    ("name", "channel_id"), [("abc", None), ("WKRN-DT", None), ("WKRN HD", None), ("Two", "i1")]
)
@pytest.mark.parametrize("order", [1, -1])
def test_our_channel_is_found_wherever_it_is_declared(guide, name, channel_id, order):
    channels = [channel("i0", "ABC Family"), channel("i1", name), channel("i2", "WKRN-DT2")]
    programmes = [programme("Theirs", "unreadable", on="i0"), programme("Ours"), programme("No", on="i2")]

    listing = guide(*(channels + programmes)[::order], channel_id=channel_id).read(ALL_TIME)

    assert [slot.show for slot in listing.slots] == ["Ours"]


@pytest.mark.parametrize(
    ("names", "channel_id", "cause"),
    [
        (["ABC", "WKRN"], None, "several channels"),
        (["X", "Y"], None, "no channel"),
        (["X", "Y"], "i9", "'i9'"),
    ],
)
def test_doubt_about_the_channel_lists_the_ids_and_the_setting(guide, names, channel_id, cause):
    schedule = guide(channel("i0", names[0]), channel("i1", names[1]), programme("A"), channel_id=channel_id)

    with pytest.raises(SystemFault, match=f"""{cause}.*xmltv = "guide.xml", channel = "id".*'i0', 'i1'"""):
        schedule.read(ALL_TIME)


def test_a_half_saved_empty_or_unreadable_guide_is_a_fault(guide):
    with pytest.raises(SystemFault, match=r"guide\.xml is not well-formed.*line 3"):
        guide(programme("News"), tail="").read(ALL_TIME)
    with pytest.raises(SystemFault, match="Entity 'eacute' not defined, line 1"):
        guide(programme("T&eacute;l&eacute;"), head="").read(ALL_TIME)
    for elements in [], [channel("i1", "ABC")]:
        with pytest.raises(SystemFault, match="lists no programmes"):
            guide(*elements).read(ALL_TIME)
    with pytest.raises(SystemFault, match="line 3: the start '20260606173000 IST'"):
        guide(programme("News", "20260606173000 IST")).read(ALL_TIME)


def test_a_gzipped_guide_is_read_unless_it_is_cut_short_or_unpacks_past_the_limit(
    guide, tmp_path, monkeypatch
):
    schedule, path = guide(programme("News"), " " * 5_000), tmp_path / "guide.xml"
    packed = gzip.compress(path.read_bytes())

    path.write_bytes(packed)
    assert airings(schedule.read(ALL_TIME)) == [("News", saturday("17:30", "18:00"))]
    path.write_bytes(packed[:-4])
    with pytest.raises(SystemFault, match=r"guide\.xml is a damaged gzip file"):
        schedule.read(ALL_TIME)
    path.write_bytes(packed + gzip.compress(b" "))
    monkeypatch.setattr(xmltv, "XMLTV_BYTES", 5_000)
    with pytest.raises(SystemFault, match=r"guide\.xml unpacks to over"):
        schedule.read(ALL_TIME)


def test_no_entities_but_html_characters_are_resolved(guide, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    head = f'<!DOCTYPE tv SYSTEM "x.dtd" [<!ENTITY a "inner"><!ENTITY b SYSTEM "{tmp_path}/private.txt">]>'

    listing = guide(programme("Q&amp;A &a; &b; T&eacute;l&eacute;"), head=head).read(ALL_TIME)

    assert listing.slots[0].show == "Q&A &a; &b; Télé"


def news(start=time(17, 30), end=time(18), **more):
    return WeeklyShow("World News", frozenset([5]), start, end, **more)


def guided(source, *shows, span=None):
    return GuidedSchedule(WeeklySchedule(shows, CHICAGO), source, CHICAGO).read(
        span or saturday("00:00", "23:59")
    )


def test_the_guide_moves_a_slot_which_keeps_its_weekly_name_and_needs_no_search(guide):
    source = guide(programme("Golf", "1500", "1810"), programme("WORLD NEWS!", "1810", "1840"))

    listing = guided(source, news(window=WINDOW))

    assert listing.slots == (Slot("World News", saturday("18:10", "18:40"), origin="guide"),)
    assert listing.known_from == saturday("15:00", "18:10").start


def test_a_moved_slot_with_cues_is_searched_for_in_a_window_that_contains_it(guide):
    (slot,) = guided(guide(programme("World News", "1845", "1915")), news(window=WINDOW, cues=("hi",))).slots

    assert slot.search == Search(saturday("16:00", "19:15"), ("hi",))


@pytest.mark.parametrize("window", [None, WINDOW])
@pytest.mark.parametrize(
    "entries",
    [
        [programme("World News Now", "1800", "1830")],
        [programme("World News", "0200", "0230"), programme("World News", "2300", "2330")],
        [programme("World News", "20260606 -0500", "20260607 -0500")],
        [programme("World News", "1700", "1730"), programme("World News", "1730", "1800")],
    ],
    ids=["another title", "repeats", "all day", "as usual"],
)
def test_other_editions_move_nothing(guide, entries, window):
    usual = WeeklySchedule([news(window=window)], CHICAGO).read(saturday("00:00", "23:59"))

    assert guided(guide(*entries), news(window=window)).slots == usual.slots


def test_any_of_a_programmes_titles_moves_a_slot(guide):
    source = guide(programme("Noticias", "1810", "1840", more="<title>World News</title>"), moves=[news()])

    assert airings(guided(source, news())) == [("World News", saturday("18:10", "18:40"))]


@pytest.mark.parametrize(
    ("following", "end"),
    [
        ([], "18:40"),
        ([programme("Late Film", "2330", "")], "18:40"),
        ([programme("Quiz", "1910", "")], "19:10"),
    ],
    ids=["last", "left out", "next"],
)
def test_a_show_without_a_stop_lasts_as_usual_unless_another_follows(guide, following, end):
    source = guide(programme("World News", "1810", ""), *following, moves=[news()])

    assert airings(guided(source, news(window=WINDOW))) == [("World News", saturday("18:10", end))]


@pytest.mark.parametrize("window", [None, WINDOW])
def test_a_faulty_entry_for_the_show_puts_its_slot_in_doubt(guide, window):
    (slot,) = guided(guide(programme("World News", "1800", "1700")), news(window=window)).slots

    assert "line 3: 'World News' does not end after it starts" in slot.fault
    assert slot.span.contains(saturday("17:30", "18:30"))


def test_an_entry_moves_only_the_nearest_edition(guide):
    listing = guided(guide(programme("World News", "1910", "1940")), news(), news(time(19), time(19, 30)))

    assert [slot.span for slot in listing.slots] == [saturday("17:30", "18:00"), saturday("19:10", "19:40")]


def test_a_slot_is_read_where_it_moved_to_and_not_where_it_was(guide):
    source = guide(programme("World News", "1900", "1930"))

    assert not guided(source, news(), span=saturday("17:00", "18:30")).slots
    assert guided(source, news(), span=saturday("19:00", "19:01")).slots


def test_the_revision_needs_both_sources(guide, tmp_path):
    schedule = GuidedSchedule(WeeklySchedule([news()], CHICAGO), guide(programme("A")), CHICAGO)
    before = schedule.revision()

    guide(programme("Another"))
    assert schedule.revision() not in (before, None)
    (tmp_path / "guide.xml").unlink()
    assert schedule.revision() is None
