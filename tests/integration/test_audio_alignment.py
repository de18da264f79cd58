from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from shared.domain.media import Source
from shared.domain.spans import Span
from shared.domain.time import SECOND
from shared.media.audio.alignment import clock_difference
from shared.media.audio.measuring import listen
from tests.support import sound
from tests.support.sound import RATE

TEN = datetime(2026, 6, 1, 10, tzinfo=UTC)


def source(path, start, samples, *options, rate=RATE):
    declared = Span(start * SECOND, start * SECOND + len(samples) * SECOND // rate)
    return Source(
        sound.write(path, samples, *options, rate=rate), declared, listen(path, declared.length), {}
    )


def difference(folder, ours, theirs, name="b.flac", rate=RATE, overlap=(4, 10)):
    """The other recorder claims to have started four seconds after the reference."""
    reference, other = source(folder / "a.flac", 0, ours), source(folder / name, 4, theirs, rate=rate)
    return clock_difference(reference, other, Span(*(edge * SECOND for edge in overlap)))


def skewed(skew, rate=RATE, channels=2):
    return sound.on_air(TEN + timedelta(seconds=4, microseconds=skew), 10, rate, channels)


@pytest.mark.parametrize("skew", [0, 21, 750_000, -1_250_000, 2 * SECOND, -2 * SECOND])
def test_the_difference_is_exact_to_the_sample(tmp_path, skew):
    assert difference(tmp_path, sound.on_air(TEN, 10), skewed(skew) // 20) == skew


@pytest.mark.parametrize(("name", "rate", "channels"), [("b.mp3", 44_100, 2), ("b.ogg", 8_000, 1)])
def test_the_other_may_be_lossy_mono_or_at_another_rate(tmp_path, name, rate, channels):
    found = difference(tmp_path, sound.on_air(TEN, 10), skewed(500_000, rate, channels), name, rate)

    assert found == pytest.approx(500_000, abs=130)


def test_the_other_may_be_of_inverted_polarity(tmp_path):
    assert difference(tmp_path, sound.on_air(TEN, 10), -skewed(750_000)) == 750_000


def test_a_repeat_within_reach_is_no_match_when_the_same_sound_lies_beyond(tmp_path):
    bars = np.tile(sound.on_air(TEN - timedelta(hours=1), 5), (4, 1))
    music = bars + sound.on_air(TEN, 20) // 2

    assert difference(tmp_path, music[: 14 * RATE], music[round(9.5 * RATE) :], overlap=(4, 14)) is None


def short_difference(folder, music, begins, rate):
    """The recorders claim to overlap by two seconds, and the other really `begins` at this second."""
    reference = source(folder / "a.flac", 0, music[: 6 * rate], rate=rate)
    other = source(folder / "b.flac", 4, music[round(begins * rate) :], rate=rate)
    return clock_difference(reference, other, Span(4 * SECOND, 6 * SECOND))


@pytest.mark.parametrize(("bar", "rate"), [(2.6, 8_000), (3, RATE), (3.4, RATE), (3.4, 192_000)])
def test_a_repeat_is_no_match_when_the_recordings_have_nothing_in_common(tmp_path, bar, rate):
    bars = np.tile(sound.on_air(TEN - timedelta(hours=1), bar, rate), (8, 1))[: 20 * rate]

    assert short_difference(tmp_path, bars + sound.on_air(TEN, 20, rate) // 4, 6, rate) is None


@pytest.mark.parametrize("rate", [8_000, 44_100, 192_000])
def test_a_short_overlap_is_enough_at_any_rate(tmp_path, rate):
    assert short_difference(tmp_path, sound.on_air(TEN, 20, rate), 4.5, rate) == 500_000


def test_a_short_overlap_before_dead_air_is_enough(tmp_path):
    ours = sound.on_air(TEN, 20).copy()
    ours[6 * RATE :] = 0

    assert difference(tmp_path, ours, skewed(-500_000), overlap=(4, 6)) == -500_000


def test_one_second_of_overlap_is_enough(tmp_path):
    assert difference(tmp_path, sound.on_air(TEN, 5), skewed(-1_500_000), overlap=(4, 5)) == -1_500_000


def test_a_recording_with_no_sound_there_is_no_match(tmp_path):
    assert difference(tmp_path, sound.on_air(TEN, 1), skewed(0)) is None


@pytest.mark.parametrize("skew", [2_500_000, 3_600 * SECOND], ids=["too far", "unrelated"])
def test_other_sound_is_no_match(tmp_path, skew):
    assert difference(tmp_path, sound.on_air(TEN, 10), skewed(skew)) is None


@pytest.mark.parametrize("kind", ["silence", "tone", "loop"])
def test_sound_that_matches_anywhere_is_no_match(tmp_path, kind):
    samples = {
        "silence": np.zeros((15 * RATE, 1)),
        "tone": 9_000 * np.sin(np.arange(15 * RATE) * 2 * np.pi * 997 / RATE)[:, None],
        "loop": np.tile(sound.on_air(TEN, 1.5), (10, 1)),
    }[kind].astype(np.int16)

    assert difference(tmp_path, samples[: 10 * RATE], samples[round(4.3 * RATE) :]) is None
