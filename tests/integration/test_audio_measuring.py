import os
import re
import subprocess
from datetime import UTC, datetime

import numpy as np
import pytest

from shared.domain.media import Shape
from shared.domain.spans import Span
from shared.domain.time import MILLISECOND, SECOND
from shared.errors import BadContent
from shared.media.audio import measuring
from shared.media.audio.measuring import glance, listen
from tests.support import sound
from tests.support.sound import RATE

TEN = datetime(2026, 6, 1, 10, tzinfo=UTC)
WHOLE = (Span(0, 6 * SECOND),)


def record(path, *options, seconds=6, rate=RATE, channels=2):
    return sound.write(path, sound.on_air(TEN, seconds, rate, channels), *options, rate=rate)


def change(path, start, end, new=None):
    """Replaces the bytes between two shares of the file, with zeros unless told otherwise."""
    data = bytearray(path.read_bytes())
    start, end = int(len(data) * start), int(len(data) * end)
    data[start:end] = bytes(end - start) if new is None else new
    path.write_bytes(data)


def in_seconds(spans):
    return np.array(spans) / SECOND


def noise(seconds, dbfs):
    level = 32_768 * 10 ** (dbfs / 20)
    return np.random.default_rng(1).normal(0, level, (seconds * RATE, 2)).round().astype(np.int16)


@pytest.mark.parametrize(
    ("name", "options", "codec", "shape", "lossless"),
    [
        ("a.flac", "", "flac", Shape(48_000, 2, 16), True),
        ("a.flac", "-sample_fmt s32", "flac", Shape(96_000, 6, 24), True),
        ("a.mp3", "-f wav", "pcm_s16le", Shape(8_000, 1, 16), True),
        ("a.wav", "-c:a pcm_f32le", "pcm_f32le", Shape(44_100, 2, 32), True),
        ("a.m4a", "-c:a alac", "alac", Shape(44_100, 2, 16), True),
        ("a.flac", "-f mp3", "mp3", Shape(44_100, 2, 16), False),
        ("a.mp3", "-write_xing 0", "mp3", Shape(48_000, 1, 16), False),
        ("a.ogg", "", "vorbis", Shape(44_100, 2, 16), False),
        ("a.opus", "", "opus", Shape(48_000, 2, 16), False),
        ("a.aac", "", "aac", Shape(48_000, 2, 16), False),
        ("a.mp2", "", "mp2", Shape(48_000, 2, 16), False),
    ],
)
def test_a_whole_file_holds_its_declared_length_whatever_it_is_called(
    tmp_path, name, options, codec, shape, lossless
):
    path = record(tmp_path / name, *options.split(), rate=shape.rate, channels=shape.channels)

    for found, thorough in (listen(path, 6 * SECOND), True), (glance(path, 6 * SECOND), False):
        assert (found.held, found.codec, found.shape) == (WHOLE, codec, shape)
        assert (found.lossless, found.thorough, found.silences) == (lossless, thorough, ())


@pytest.mark.parametrize("name", ["a.flac", "a.mp3"])
def test_cover_art_is_passed_over(tmp_path, name):
    cover = ["-f", "lavfi", "-i", "testsrc=r=1:d=1", "-map", "0", "-map", "1", "-c:v", "png"]
    path = record(tmp_path / name, *cover, "-disposition:v", "attached_pic")

    assert listen(path, 6 * SECOND).held == WHOLE


def test_an_mp3_gives_its_bitrate(tmp_path):
    assert listen(record(tmp_path / "a.mp3", "-b:a", "192k", rate=44_100), None).bitrate == 192


@pytest.mark.parametrize("name", ["a.flac", "a.wav", "a.mp3", "a.opus"])
def test_a_glance_is_not_fooled_by_the_header_of_a_truncated_file(tmp_path, name):
    path = record(tmp_path / name)
    os.truncate(path, path.stat().st_size * 11 // 20)

    found = glance(path, 6 * SECOND)

    assert found.thorough
    assert in_seconds(found.held) == pytest.approx(np.array([[0, 3.1]]), abs=0.25)


def test_a_flac_without_a_length_in_its_header_is_measured(tmp_path):
    command = ["ffmpeg", "-v", "error", "-i", record(tmp_path / "a.wav"), "-f", "flac", "-"]
    (tmp_path / "a.flac").write_bytes(subprocess.check_output(command))

    assert glance(tmp_path / "a.flac", None).held == WHOLE


def test_a_flac_cut_from_a_stream_starts_with_its_first_frame(tmp_path):
    source, path = record(tmp_path / "a.flac", "-frame_size", 480), tmp_path / "cut.flac"
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, "-ss", "2", "-c", "copy", path], check=True)

    assert listen(path, None).held == (Span(0, 4 * SECOND),)


@pytest.mark.parametrize("name", ["a.ogg", "a.opus"])
def test_a_logged_ogg_stream_goes_on_across_titles(tmp_path, name):
    path = record(tmp_path / name, seconds=3)
    path.write_bytes(path.read_bytes() + record(path, seconds=3).read_bytes())

    assert listen(path, 6 * SECOND).held == WHOLE


@pytest.mark.parametrize(("name", "new"), [("a.flac", None), ("a.flac", b""), ("a.mp3", None)])
def test_sound_after_damage_keeps_its_place(tmp_path, name, new):
    path = record(tmp_path / name)
    change(path, 1 / 3, 1 / 2, new)

    held = in_seconds(listen(path, 6 * SECOND).held)

    assert held == pytest.approx(np.array([[0, 1.9], [3.1, 6]]), abs=0.15)
    assert held[1, 1] == 6


@pytest.mark.parametrize(("name", "options", "page"), [("a.oga", ["-c:a", "flac"], -4), ("a.ogg", [], -2)])
def test_the_ogg_page_after_a_hole_is_not_placed_before_it(tmp_path, name, options, page):
    path = record(tmp_path / name, *options, seconds=5.9)
    data = bytearray(path.read_bytes())
    at = [found.start() for found in re.finditer(b"OggS", data)][page]
    hole_starts = int.from_bytes(data[data.rindex(b"OggS", 0, at) + 6 :][:8], "little") * SECOND // RATE
    data[at + 1_000] ^= 1
    path.write_bytes(data)

    assert 0 < listen(path, 5_900 * MILLISECOND).held[0].end <= hole_starts


def test_the_titles_after_a_loss_at_the_end_of_one_are_not_claimed(tmp_path):
    first, second = (
        bytearray(record(tmp_path / name, seconds=3).read_bytes()) for name in ("a.ogg", "b.ogg")
    )
    first[-50] ^= 1
    (tmp_path / "a.ogg").write_bytes(first + second)

    held = in_seconds(listen(tmp_path / "a.ogg", 6 * SECOND).held)

    assert held == pytest.approx(np.array([[0, 2]]), abs=0.1)


def test_one_flipped_bit_in_a_flac_is_a_hole(tmp_path):
    path = record(tmp_path / "a.flac")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)

    assert len(listen(path, 6 * SECOND).held) == 2


@pytest.mark.parametrize(("name", "new"), [("a.mp3", b""), ("a.mp2", None), ("a.aac", None)])
def test_sound_after_a_loss_of_unknown_length_is_not_claimed(tmp_path, name, new):
    path = record(tmp_path / name)
    change(path, 0.333, 0.51, new)

    assert in_seconds(listen(path, 6 * SECOND).held) == pytest.approx(np.array([[0, 2]]), abs=0.15)


@pytest.mark.parametrize("measure", [glance, listen])
@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"hello\n" * 500, "no sound"), (b"fLaC", "cannot read|no sound")],
    ids=["empty", "text", "stub"],
)
def test_what_is_not_sound_is_refused_with_the_cause(tmp_path, measure, content, cause):
    (tmp_path / "a.flac").write_bytes(content)

    with pytest.raises(BadContent, match=cause):
        measure(tmp_path / "a.flac", 6 * SECOND)


@pytest.mark.parametrize("name", ["a.flac", "a.mp3"])
def test_a_recording_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(measuring, "LONGEST_RECORDING", 5 * SECOND)

    with pytest.raises(BadContent, match="longer than"):
        listen(record(tmp_path / name), None)


@pytest.mark.parametrize(
    ("seconds", "dbfs", "dead"), [(10, -200, 1), (10, -65, 1), (10, -45, 0), (9, -200, 0)]
)
def test_dead_air_is_ten_seconds_below_the_level(tmp_path, seconds, dbfs, dead):
    loud = sound.on_air(TEN, 1.2345)
    path = sound.write(tmp_path / "a.flac", np.concatenate([loud, noise(seconds, dbfs), loud]))
    quiet = Span(1_234_500, 1_234_500 + seconds * SECOND)

    silences = listen(path, None).silences

    assert len(silences) == dead
    assert all(span.contains(quiet) and quiet.widened(10 * MILLISECOND).contains(span) for span in silences)


def hum(dbfs):
    wave = np.sin(np.arange(12 * RATE) * 2 * np.pi * 60 / RATE)[:, None]
    return np.tile(wave * 2**0.5 * 32_768 * 10 ** (dbfs / 20), 2)


@pytest.mark.parametrize(
    ("faint", "dead"),
    [
        (lambda: noise(12, -80) + np.array([300, -900]), True),
        (lambda: hum(-60.5), True),
        (lambda: np.repeat(noise(1, -62), 12, axis=0), True),
        (lambda: hum(-59), False),
        (lambda: noise(12, -58) * [0, 1], False),
        (lambda: noise(12, -55) + 900, False),
    ],
    ids=["offset", "hum", "rumble", "louder hum", "one channel", "sound on an offset"],
)
def test_the_level_is_that_of_the_loudest_channel_over_time_without_its_offset(tmp_path, faint, dead):
    loud = sound.on_air(TEN, 1)
    path = sound.write(tmp_path / "a.flac", np.concatenate([loud, faint().round().astype(np.int16), loud]))

    assert in_seconds(listen(path, None).silences).round(1).tolist() == ([[1, 13]] if dead else [])


def test_short_silence_counts_at_the_ends_only(tmp_path):
    samples = sound.on_air(TEN, 6)
    samples[: RATE // 10] = samples[2 * RATE : 3 * RATE] = samples[5 * RATE :] = 0

    silences = listen(sound.write(tmp_path / "a.flac", samples), 6 * SECOND).silences

    assert in_seconds(silences) == pytest.approx(np.array([[0, 0.1], [5, 6]]), abs=0.011)


def test_dead_air_after_damage_keeps_its_place(tmp_path):
    samples = sound.on_air(TEN, 18)
    samples[6 * RATE : 17 * RATE] = 0
    path = sound.write(tmp_path / "a.flac", samples)
    change(path, 0.2, 0.5)

    assert in_seconds(listen(path, 18 * SECOND).silences) == pytest.approx(np.array([[6, 17]]), abs=0.011)
