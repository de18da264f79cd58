"""An airing as a recorder would leave it: sets of four files, and a theme cut from another copy."""

from datetime import UTC, datetime, timedelta

import numpy as np

from tests.benchmarks.weekends.library import RATE, count, ffmpeg, levelled
from tests.support.video import sidecar

RAW = ["-f", "f32le", "-ar", RATE, "-ac", 1, "-i", "-"]
BROADCAST_CODECS = [
    "-c:a ac3 -ar 32000 -b:a 64k -af highpass=100",
    "-c:a ac3 -ar 48000 -b:a 96k",
    "-c:a mp2 -b:a 48k",
]
THEME_FILES = {
    "theme.flac": "-ar 44100",
    "theme.mp3": "-ar 44100 -b:a 64k -af highpass=150,treble=g=6",
    "theme.opus": "-b:a 24k",
    "theme.m4a": "-ar 48000 -b:a 48k -af acompressor",
}
UNREADABLE = "unreadable captions"
CAPTIONS = {
    "roll-up captions": 0.55,
    "pop-on captions": 0.35,
    "no captions": 0.06,
    UNREADABLE: 0.04,
}
IN_PIECES = 0.3
WORDS_A_LINE = 4


def save_theme(rng, theme, folder):
    name = rng.choice(list(THEME_FILES))
    samples = levelled(theme, rng.uniform(-36, -18))
    ffmpeg(*RAW, *THEME_FILES[name].split(), folder / name, feed=samples.tobytes())
    return folder / name


def record(rng, airing, opens, folder):
    """Writes one set or two for the window that `opens` then."""
    style = str(rng.choice(list(CAPTIONS), p=list(CAPTIONS.values())))
    airing.traits.add(style)
    codec = rng.choice(BROADCAST_CODECS)
    for number, (first, last, clock_error) in enumerate(_pieces(rng, airing)):
        video = folder / f"{opens:%F}-{number}.ts"
        save_video(video, airing.sound[count(first) : count(last)] * np.float32(0.06), codec)
        captions = rng.bytes(500) if style == UNREADABLE else srt(airing, style, first, last)
        video.with_suffix(".srt").write_bytes(captions)
        video.with_suffix(".xml").write_bytes(
            sidecar(opens + timedelta(seconds=first + clock_error), last - first)
        )
        video.with_suffix(".dat").write_text(f"seek index of {video.name}")


def _pieces(rng, airing):
    """Half of the seams fall in the opening. Pieces overlap or lose a little, and their clocks differ."""
    window = len(airing.sound) / RATE
    if rng.random() >= IN_PIECES:
        return [(0, window, 0)]
    in_opening = airing.start is not None and rng.random() < 0.5
    airing.traits.add("seam in the opening" if in_opening else "seam elsewhere")
    seam = airing.start + rng.uniform(1, 6) if in_opening else rng.uniform(30, window - 30)
    return [(0, seam, 0), (seam + rng.uniform(-3, 1), window, rng.uniform(-0.8, 0.8))]


def save_video(path, samples, codec):
    picture = ["-f", "lavfi", "-i", f"color=s=32x32:r=2:d={len(samples) / RATE}"]
    ffmpeg(*picture, *RAW, "-c:v", "mpeg2video", "-g", 2, *codec.split(), path, feed=samples.tobytes())


def srt(airing, style, first, last):
    words = (
        []
        if style == "no captions"
        else [(at - first, word) for at, word in airing.words if first <= at < last]
    )
    groups = [words[index : index + WORDS_A_LINE] for index in range(0, len(words), WORDS_A_LINE)]
    lines = [" ".join(word for _, word in group) for group in groups]
    blocks = []
    for index, group in enumerate(groups):
        rolled = "\n".join(lines[max(0, index - 2) : index + 1]).upper()
        text = rolled if style == "roll-up captions" else f"<i>{lines[index]}</i>"
        blocks.append(f"{index + 1}\n{_clock(group[0][0])} --> {_clock(group[-1][0] + 0.3)}\n{text}\n\n")
    return "".join(blocks).encode()


def _clock(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%H:%M:%S,%f}"[:-3]
