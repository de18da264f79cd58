"""Overrides from pages that are out of date, and for broadcasts that share a time."""

from tests.support.station import statuses
from tests.support.web import serving


def test_shows_that_start_together_each_take_their_own_override(radio):
    radio.configure(("Short", 0, 20), ("Long", 0, 40))
    radio.record(0, 40)
    radio.run()
    with serving(radio) as site:
        assert site.post(site.broadcast("long"), action="dismiss").status == 303
    assert statuses(radio.run()) == ["complete", "dismissed"]
