"""Overrides from pages that are out of date, and for broadcasts that share a time."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.station import only, statuses
from tests.support.web import serving


def test_shows_that_start_together_each_take_their_own_override(radio):
    radio.configure(("Short", 0, 20), ("Long", 0, 40))
    radio.record(0, 40)
    radio.run()
    with serving(radio) as site:
        assert site.post(site.broadcast("long"), action="dismiss").status == 303
    assert statuses(radio.run()) == ["complete", "dismissed"]


@pytest.fixture
def site(radio):
    radio.configure(("Half", 0, 40), ("Other", 40, 80), max_gap="1s")
    radio.record(0, 20)
    radio.run()
    with serving(radio) as site:
        yield site


def seen(site, path):
    return only(set(site.get(path).find("//input[@name='seen']/@value")))


def in_force(site, path):
    return site.get(path).texts("//*[contains(@class, 'overrides')]/p/strong")


def test_a_form_that_is_sent_several_times_counts_once(radio, site):
    path = site.broadcast("half")
    site.post(path, action="accept")
    for action in ("dismiss", "undo"):
        form = {"action": action, "seen": seen(site, path)}
        with ThreadPoolExecutor(4) as pool:
            answers = [pool.submit(site.post, path, **form) for _ in range(4)]
        assert sorted(answer.result().status for answer in answers) == [303, 400, 400, 400]
    report = radio.run()
    assert (statuses(report)[0], report["problems"]) == ("partial", [])
    assert in_force(site, path) == ["accept"]


def test_undo_never_withdraws_an_override_that_the_page_did_not_show(radio, site):
    path = site.broadcast("half")
    site.post(path, action="dismiss")
    earlier = seen(site, path)
    radio.run()
    assert seen(site, path) == earlier  # being carried out changes nothing
    radio.offair("override", "clip", "rabe", radio.when(0), "--start", "10:00:00", "--end", "10:00:20")
    answer = site.post(path, action="undo", seen=earlier)
    assert answer.status == 400
    assert "have changed since the page was loaded" in answer.text
    assert in_force(site, path) == ["dismiss", "clip 10:00:00\N{EN DASH}10:00:20"]


def test_undo_is_refused_at_once_if_only_another_broadcast_has_an_override(site):
    site.post(site.broadcast("other"), action="dismiss")
    assert "has no override to undo" in site.post(site.broadcast("half"), action="undo").text
    assert [site.post(site.broadcast("other"), action="undo").status for _ in range(2)] == [303, 400]


def test_an_override_that_a_worker_refuses_is_shown_on_its_broadcast_until_acknowledged(radio, site):
    path, recording = site.broadcast("half"), only(radio.files("main"))
    assert site.post(path, action="replace", path=str(recording)).status == 303
    recording.rename(radio.root / recording.name)
    problem = only(radio.run()["problems"])
    assert "cannot be carried out" in site.get(path).text
    assert "cannot be carried out" not in site.get(site.broadcast("other")).text
    site.post("/problems", path=problem["path"])
    assert "cannot be carried out" not in site.get(path).text
