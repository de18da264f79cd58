"""How far apart two recorders' clocks are, judged by the sound that both recorded."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shared.domain.media import LARGEST_CLOCK_DIFFERENCE, Shape, Source
from shared.domain.spans import Span, clip
from shared.domain.time import MILLISECOND, SECOND, Duration
from shared.media import ffmpeg
from shared.media.audio.mixing import Mix, Piece, playing
from shared.media.audio.samples import to_samples, to_time
from shared.media.audio.tracks import Track, identify, mended

Signal = NDArray[np.float32]

_MOST_SAMPLES = 900_000  # of each recording, which bounds the memory
_HIGHEST_RATE = 192_000
_LEAST_IN_COMMON = 900 * MILLISECOND
_QUIETEST_POWER = 1.0  # of 16-bit samples: -90 dBFS
_LEAST_LIKENESS = 0.6
_CLEAR_LEAD = 0.05
_AS_GOOD = 0.001
_SAME_MATCH = 50 * MILLISECOND
_SURROUNDINGS = 8 * SECOND  # long enough for a bar to come again
_SURROUNDINGS_RATE = 44_100  # at which all of them fit in _MOST_SAMPLES
# Gain by frequency: the band that every codec and rate keeps, without the bass that is alike at many lags.
_BAND_HERTZ, _BAND_GAIN = (0, 1_000, 3_000, 3_600), (0, 1, 1, 0)


def clock_difference(reference: Source, other: Source, overlap: Span) -> Duration | None:
    """What to add to `other.declared` to line it up with the reference; None without a clear match."""
    ours, theirs = identify(reference.media), identify(other.media)
    rate = min(ours.shape.rate, _HIGHEST_RATE)

    def compared(margin: Duration, rate: int) -> _Likeness:
        window = overlap.widened(min(margin, (to_time(_MOST_SAMPLES, rate) - overlap.length) // 2))
        return _Likeness(_read(reference, ours, window, rate), _read(other, theirs, window, rate), rate)

    apart = reference.declared.start - other.declared.start
    nominal, reach = -to_samples(apart, rate), to_samples(LARGEST_CLOCK_DIFFERENCE, rate) + 1
    near = compared(LARGEST_CLOCK_DIFFERENCE, rate)
    if (match := _clear_peak(near(nominal - reach, nominal + reach + 1))) is None:
        return None
    lag, likeness = nominal - reach + match[0], match[1]
    # Music repeats itself, so the same sound may lie beyond reach, or not be in both recordings at all.
    if overlap.length >= LARGEST_CLOCK_DIFFERENCE + _LEAST_IN_COMMON:
        is_clear = near.best_apart_from(lag) <= likeness + _AS_GOOD
    else:
        del near  # or both would be in memory at once
        around = compared(_SURROUNDINGS, _SURROUNDINGS_RATE)
        is_clear = _leads(likeness, around.best_apart_from(lag * _SURROUNDINGS_RATE // rate))
    return apart + to_time(lag, rate) if is_clear else None


class _Stretch(NamedTuple):
    first: int  # the number of its first sample in the recording
    signal: Signal


def _read(source: Source, track: Track, window: Span, rate: int) -> _Stretch:
    """The longest unbroken sound in the window, as mono, in the band that is compared."""
    held = clip(source.measurement.held, window.shifted(-source.declared.start))
    start, end = max(held, key=lambda span: span.length, default=Span(0, 0))
    first, length = to_samples(start, rate), to_samples(end - start, rate)
    if end - start < _LEAST_IN_COMMON:
        return _Stretch(first, np.zeros(1, np.float32))
    with tempfile.TemporaryDirectory(prefix="offair-") as scratch:
        piece = Piece(length, mended(track, Path(scratch)), to_samples(start, track.shape.rate))
        raw = ffmpeg.run("ffmpeg", [*playing(Mix(Shape(rate, 1, 16), [piece])), "-f", "s16le", "-"], end)
    return _Stretch(first, _banded(np.frombuffer(raw, "<i2").astype(np.float32), rate))


def _banded(signal: Signal, rate: int) -> Signal:
    size = 1 << len(signal).bit_length()
    spectrum = np.fft.rfft(signal, size)
    spectrum *= np.interp(np.fft.rfftfreq(size, 1 / rate), _BAND_HERTZ, _BAND_GAIN)
    return np.fft.irfft(spectrum)[: len(signal)].astype(np.float32)


class _Likeness:
    """For each lag, the correlation of our sample `lag + i` with their sample `i`, where both were read."""

    def __init__(self, ours: _Stretch, theirs: _Stretch, rate: int) -> None:
        size = 1 << (len(ours.signal) + len(theirs.signal)).bit_length()
        spectrum = np.fft.rfft(ours.signal, size)
        spectrum *= np.fft.rfft(theirs.signal, size).conj()
        self._products = np.fft.irfft(spectrum)
        self._ours, self._theirs = _running_energy(ours.signal), _running_energy(theirs.signal)
        self._lead = ours.first - theirs.first
        self._rate, self._least_in_common = rate, to_samples(_LEAST_IN_COMMON, rate)

    def best_apart_from(self, lag: int) -> float:
        """At either polarity. It takes a second at a time, which bounds the memory."""
        near = to_samples(_SAME_MATCH, self._rate)
        sides = (self._lead - len(self._theirs), lag - near), (lag + near, self._lead + len(self._ours))
        parts = (
            self(at, min(at + self._rate, stop))
            for first, stop in sides
            for at in range(first, stop, self._rate)
        )
        return max((float(np.abs(part).max()) for part in parts), default=0)

    def __call__(self, first: int, stop: int) -> NDArray[np.float64]:
        lags = np.arange(first, stop) - self._lead
        starts, stops = (np.clip(lags + by, 0, len(self._ours) - 1) for by in (0, len(self._theirs) - 1))
        ours = self._ours[stops] - self._ours[starts]
        theirs = self._theirs.take(stops - lags, mode="clip") - self._theirs.take(starts - lags, mode="clip")
        common = stops - starts
        usable = (common >= self._least_in_common) & (np.minimum(ours, theirs) > _QUIETEST_POWER * common)
        products = self._products.take(lags, mode="wrap")
        likeness: NDArray[np.float64] = products / np.sqrt(np.where(usable, ours * theirs, np.inf))
        return likeness


def _running_energy(signal: Signal) -> NDArray[np.float64]:
    running = np.zeros(len(signal) + 1)
    np.cumsum(np.square(signal), dtype=np.float64, out=running[1:])
    return running


def _clear_peak(likeness: NDArray[np.float64]) -> tuple[int, float] | None:
    """The highest peak's index and height, if it leads every other."""
    if -likeness.min() > likeness.max():  # one recorder is wired the other way round
        likeness = -likeness
    inner = likeness[1:-1]
    peaks = 1 + np.flatnonzero((inner > likeness[:-2]) & (inner >= likeness[2:]))
    if len(peaks) < 2:
        return None
    rival, best = peaks[np.argsort(likeness[peaks])[-2:]]
    height = float(likeness[best])
    return (int(best), height) if height >= _LEAST_LIKENESS and _leads(height, likeness[rival]) else None


def _leads(best: float, rival: float) -> bool:
    """Whether the rival leaves clearly more of the sound unexplained."""
    return 1 - rival >= 1.5 * (1 - best) + _CLEAR_LEAD
