import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.domain.spots import Extent
from shared.domain.time import SECOND
from shared.media.search.blocks import RATE, SAMPLE, overlapping
from shared.media.search.correlation import Pattern
from shared.media.search.playings import playings
from tests.support.music import talk, tune, with_inserts

THEME = tune(1, 10, RATE)


def on_air(inserts, seconds=60):
    return with_inserts(talk(2, seconds, RATE), inserts, RATE)


def streamed(samples, first=0.0):
    for offset in range(0, len(samples), 3 * RATE):
        yield round(first * SECOND) + offset * SAMPLE, samples[offset : offset + 3 * RATE]


def heard(*recordings, theme=THEME):
    pattern = Pattern(theme)
    found = playings([match for sound in recordings for match in pattern.matches(sound)], pattern)
    return [(round(playing.span.start / SECOND, 1), playing.extent) for playing in found]


@pytest.mark.parametrize("at", [0, 7.3, 12.3, 20.1, 34.8, 50])
def test_the_theme_is_found_once_wherever_it_falls_among_the_blocks(at):
    assert heard(streamed(on_air({at: THEME}))) == [(at, Extent.WHOLE)]


@pytest.mark.parametrize(
    "changed",
    [
        THEME / 50,
        -THEME,
        THEME / 3 + talk(3, 10, RATE),
        np.interp(np.arange(0, len(THEME), 1.0001), np.arange(len(THEME)), THEME),
    ],
    ids=["quiet", "inverted", "under a voice", "on a fast clock"],
)
def test_the_theme_is_whole_however_it_is_played(changed):
    assert heard(streamed(on_air({20: changed}))) == [(20, Extent.WHOLE)]


def test_speech_silence_and_another_tune_over_the_same_drums_are_not_the_theme():
    found = heard(streamed(on_air({5: tune(9, 20, RATE), 30: np.zeros(20 * RATE)})))
    assert {extent for _, extent in found} <= {Extent.PART}
    assert heard(streamed(on_air({}))) == heard(streamed(np.zeros(60 * RATE, np.float32))) == heard([]) == []


@pytest.mark.parametrize(
    ("first", "last", "extent"),
    [(0, 4, Extent.PART), (6, 10, Extent.PART), (0, 7.5, Extent.PART), (2.5, 10, Extent.UNSURE)],
)
def test_an_excerpt_of_the_theme_is_not_whole(first, last, extent):
    excerpt = THEME[round(first * RATE) : round(last * RATE)]
    assert heard(streamed(on_air({20 + first: excerpt}))) == [(20, extent)]


@pytest.mark.parametrize(
    ("aired", "unabridged"),
    [(THEME / 10 + talk(3, 10, RATE), True), (THEME[: 7 * RATE], False), (THEME[3 * RATE :], False)],
    ids=["drowned", "its start", "its end"],
)
def test_a_drowned_theme_is_told_from_an_excerpt(aired, unabridged):
    pattern = Pattern(THEME)
    [playing] = playings(pattern.matches(streamed(on_air({20: aired}))), pattern)
    assert (playing.extent < Extent.WHOLE, playing.unabridged) == (True, unabridged)


def test_a_theme_that_loops_and_runs_on_starts_at_its_first_bar_even_under_a_voice():
    loop = np.tile(tune(4, 2, RATE), 8)
    aired = loop + with_inserts(np.zeros_like(loop), {0: talk(5, 3, RATE) / 4}, RATE)
    assert heard(streamed(on_air({20: aired})), theme=loop[: 10 * RATE])[0] == (20, Extent.WHOLE)


@pytest.mark.parametrize("clock_error", [0, 0.7, -0.7])
def test_a_theme_across_two_recordings_is_whole_though_their_clocks_differ(clock_error):
    sound = on_air({20: THEME})
    [(start, extent)] = heard(streamed(sound[: 25 * RATE]), streamed(sound[25 * RATE :], 25 + clock_error))
    assert (start, extent) == (pytest.approx(20, abs=0.8), Extent.WHOLE)


def test_a_theme_that_is_mostly_unrecorded_is_unsure():
    assert heard(streamed(on_air({20: THEME})[26 * RATE :], 26)) == [(20, Extent.UNSURE)]


def test_memory_does_not_grow_with_the_recording():
    minute = on_air({})
    tracemalloc.start()
    heard((index * 60 * SECOND, minute) for index in range(20))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * minute.nbytes / 2


@given(
    st.lists(st.tuples(st.sampled_from([0, 0, 50, 150, 900]), st.integers(1, 500)), min_size=1, max_size=8)
)
def test_blocks_hold_every_sample_at_its_time_whatever_the_holes(holes_and_lengths):
    sound, end = [], 1
    for hole, length in holes_and_lengths:
        sound.append(((end + hole) * SAMPLE, np.arange(end + hole, end + hole + length, dtype=np.float32)))
        end += hole + length
    seen = []
    for block in overlapping(sound, size=256, stride=100):
        [places] = block.samples.nonzero()
        assert (block.samples[places] == places + block.start // SAMPLE).all()
        seen += [sample for sample in block.samples[:100] if sample]
    assert seen == [sample for _, samples in sound for sample in samples]
