"""The search on real transport streams, captions and theme files."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from shared.domain.media import Excerpt
from shared.domain.slots import Search
from shared.domain.spans import Span
from shared.domain.time import SECOND, instant
from shared.errors import BadContent
from shared.media import captions
from shared.media.captions import Cue
from shared.media.search import theme
from shared.media.search.finding import find_show
from tests.support import sound, video
from tests.support.music import talk, tune, with_inserts

OPENS = datetime(2026, 6, 6, 21, tzinfo=UTC)
WINDOW = Span(0, 70 * SECOND).shifted(instant(OPENS))
RATE = video.RATE
CUES = ("this is the weekend news",)
THEME = tune(1, 8, RATE)
ON_AIR = with_inserts(talk(2, 70, RATE), {5: THEME[: 4 * RATE], 30: THEME / 2 + talk(3, 8, RATE)}, RATE)


def save(path, samples):
    return sound.write(path, (samples[:, None] * 2**15).astype(np.int16))


@pytest.fixture(scope="module")
def theme_file(tmp_path_factory):
    return str(save(tmp_path_factory.mktemp("theme") / "theme: it's 100%.mp3", THEME))


def piece(folder, first, last, lines=None, **options):
    start, samples = OPENS + timedelta(seconds=first), ON_AIR[first * RATE : last * RATE]
    paths = video.write_set(
        folder, f"from {first}", start, last - first, lines=lines, samples=samples, **options
    )
    source = video.source(paths[".ts"], start, last - first)
    return Excerpt(source, source.declared)


def find(excerpts, cues=(), theme=None):
    result = find_show(
        Search(WINDOW, cues, theme),
        excerpts,
        Span(0, 30 * SECOND).shifted(WINDOW.start + 30 * SECOND),
        5 * SECOND,
    )
    return result.start and round((result.start - WINDOW.start) / SECOND), result.reason


def test_each_sign_finds_the_show_past_a_promo(tmp_path, theme_file):
    excerpts = [piece(tmp_path, 0, 70, {32: ">> THIS IS THE\nWEEKEND NEWS"}, clock=video.WRAP - 10)]

    assert find(excerpts, CUES)[0] == 32
    assert find(excerpts, theme=theme_file) == (30, "found 30s into the window, by the theme")
    assert find(excerpts, CUES, theme_file)[0] == 30


def test_cue_and_theme_may_straddle_two_pieces(tmp_path, theme_file):
    excerpts = [piece(tmp_path, 0, 34, {32: "THIS IS THE"}), piece(tmp_path, 34, 70, {0: "WEEKEND NEWS"})]

    assert (find(excerpts, CUES)[0], find(excerpts, theme=theme_file)[0]) == (32, 30)


def test_what_lies_outside_the_excerpts_is_not_found(tmp_path, theme_file):
    source, span = (whole := piece(tmp_path, 0, 70, {32: CUES[0]})).source, whole.span
    excerpts = [Excerpt(source, Span(span.start + 39 * SECOND, span.end))]

    assert find(excerpts, CUES, theme_file) == (None, "no cue or theme was found in the window")


def test_unreadable_captions_are_a_review_and_empty_ones_leave_it_to_the_theme(tmp_path, theme_file):
    excerpts = [piece(tmp_path, 20, 60)]
    excerpts[0].source.sidecars[".srt"].write_text("not captions at all")

    for start, reason in (find(excerpts, CUES), find(excerpts, CUES, theme_file)):
        assert start is None and "the captions of from 20.ts cannot be read" in reason
    excerpts[0].source.sidecars[".srt"].write_text("")
    assert find(excerpts, CUES, theme_file)[0] == 30


def steady_captions(folder, lines):
    """A recording with a caption every two seconds, and its SRT's path."""
    excerpt = piece(folder, 0, 70)
    said = [Cue(Span(at * SECOND, (at + 2) * SECOND), lines.get(at, f"play {at}")) for at in range(0, 70, 2)]
    captions.write(path := excerpt.source.sidecars[".srt"], said)
    return [excerpt], path


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda srt, at: srt[:at], "where a recording has no captions"),
        (lambda srt, at: srt[:at].ljust(len(srt), b"\0"), "a part of them is overwritten"),
        (lambda srt, at: srt[:at] + bytes(512) + srt[at + 512 :], "a part of them is overwritten"),
    ],
    ids=["cut off", "zeroed to the end", "zeroed block"],
)
def test_a_promo_is_not_taken_for_a_show_whose_captions_are_lost(tmp_path, spoil, cause):
    excerpts, path = steady_captions(tmp_path, {4: CUES[0], 40: CUES[0]})
    path.write_bytes(spoil(srt := path.read_bytes(), srt.index(b"play 26")))

    start, reason = find(excerpts, CUES)

    assert start is None and cause in reason


def test_captions_that_stop_early_do_not_call_for_a_duplicate_whose_own_may_be_worse(tmp_path):
    excerpts, path = steady_captions(tmp_path, {4: CUES[0]})
    path.write_bytes((srt := path.read_bytes())[: srt.index(b"play 40")])

    result = find_show(Search(WINDOW, CUES), excerpts, Span(0, 30 * SECOND).shifted(WINDOW.start), 5 * SECOND)

    assert (result.start, result.uncaptioned) == (None, ())


def test_captions_in_an_encoding_that_cannot_spell_the_cue_are_named(tmp_path):
    cue = "Добрый вечер"
    excerpts, path = steady_captions(tmp_path, {32: cue})
    assert find(excerpts, (cue,))[0] == 32
    path.write_bytes(path.read_text().encode("cp1251"))

    start, reason = find(excerpts, (cue,))

    assert start is None and "saved as UTF-8" in reason


def test_a_missing_theme_or_sound_is_a_review_unless_the_cue_is_clear(tmp_path, theme_file):
    excerpts = [piece(tmp_path, 20, 60, {12: CUES[0]}, sound=False)]

    for path, cause in ((str(tmp_path / "gone.flac"), "is missing"), (theme_file, "the sound of from 20.ts")):
        start, reason = find(excerpts, theme=path)
        assert start is None and cause in reason
        assert find(excerpts, CUES, path)[0] == 32


def test_an_empty_window_is_a_review(theme_file):
    assert find([], CUES, theme_file)[0] is None


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "is missing"),
        (lambda path: path.mkdir(), "is not a file"),
        (lambda path: path.write_bytes(b""), "is not sound"),
        (lambda path: path.write_text("the usual tune"), "is not sound"),
        (lambda path: video.write_video(path, OPENS, 4, sound=False), "is not sound"),
        (lambda path: save(path, np.zeros(5 * RATE)), "is silent"),
        (lambda path: save(path, THEME[:100]), "is too short"),
        (lambda path: save(path, np.pad(THEME[:RATE], (0, 5 * RATE))), "is too short"),
        (lambda path: save(path, np.tile(THEME, 8)), "is too long"),
    ],
)
def test_check_names_what_is_wrong_with_a_theme(tmp_path, make, cause):
    make(tmp_path / "theme.wav")

    with pytest.raises(BadContent, match=rf"theme\.wav {cause}"):
        theme.check(tmp_path / "theme.wav")


@pytest.mark.parametrize("seconds", [3, 60])
def test_a_theme_of_the_least_or_greatest_length_is_accepted(tmp_path, seconds):
    pattern = theme.load(save(tmp_path / "theme.wav", np.tile(THEME, 8)[: seconds * RATE]))

    assert pattern.length / SECOND == pytest.approx(seconds, abs=0.6)
