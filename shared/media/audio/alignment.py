"""How far apart two recorders' clocks are, judged by the sound that both recorded."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shared.domain.media import LARGEST_CLOCK_DIFFERENCE, Shape, Source
from shared.domain.spans import Span, clip
from shared.domain.time import MILLISECOND, Duration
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
# Gain by frequency: the band that every codec and rate keeps, without the bass that is alike at many lags.
_BAND_HERTZ, _BAND_GAIN = (0, 1_000, 3_000, 3_600), (0, 1, 1, 0)


def clock_difference(reference: Source, other: Source, overlap: Span) -> Duration | None:
    """What to add to `other.declared` to line it up with the reference; None without a clear match."""
    tracks = identify(reference.media), identify(other.media)
    rate = min(tracks[0].shape.rate, _HIGHEST_RATE)
    window = overlap.widened(LARGEST_CLOCK_DIFFERENCE)
    window = window.widened(min(0, to_time(_MOST_SAMPLES, rate) - window.length) // 2)
    ours_at, ours = _read(reference, tracks[0], window, rate)
    theirs_at, theirs = _read(other, tracks[1], window, rate)
    if min(len(ours), len(theirs)) < to_samples(_LEAST_IN_COMMON, rate):
        return None
    apart = reference.declared.start - other.declared.start
    nominal = theirs_at - ours_at - to_samples(apart, rate)
    reach = to_samples(LARGEST_CLOCK_DIFFERENCE, rate) + 1
    lag = _best_lag(_banded(ours, rate), _banded(theirs, rate), nominal - reach, nominal + reach, rate)
    return None if lag is None else apart + to_time(ours_at + lag - theirs_at, rate)


def _best_lag(ours: Signal, theirs: Signal, least: int, most: int, rate: int) -> int | None:
    """Music repeats itself, so a match counts only if there is no better one beyond these limits."""
    likeness_at = _Likeness(ours, theirs, rate)
    likeness = likeness_at(least, most + 1)
    if -likeness.min() > likeness.max():  # one recorder is wired the other way round
        likeness = -likeness
    if (best := _clear_peak(likeness)) is None:
        return None
    firsts = range(-len(theirs), len(ours), rate)  # a second at a time, which bounds the memory
    anywhere = max(np.abs(likeness_at(first, first + rate)).max() for first in firsts)
    return least + best if anywhere <= likeness[best] + _AS_GOOD else None


def _read(source: Source, track: Track, window: Span, rate: int) -> tuple[int, Signal]:
    """The longest unbroken sound in the window, as mono, and the number of its first sample."""
    held = clip(source.measurement.held, window.shifted(-source.declared.start))
    start, end = max(held, key=lambda span: span.length, default=Span(0, 0))
    first, length = to_samples(start, rate), to_samples(end - start, rate)
    if not length:
        return first, np.zeros(0, np.float32)
    with tempfile.TemporaryDirectory(prefix="offair-") as scratch:
        piece = Piece(length, mended(track, Path(scratch)), to_samples(start, track.shape.rate))
        raw = ffmpeg.run("ffmpeg", [*playing(Mix(Shape(rate, 1, 16), [piece])), "-f", "s16le", "-"], end)
    return first, np.frombuffer(raw, "<i2").astype(np.float32)


def _banded(signal: Signal, rate: int) -> Signal:
    size = 1 << len(signal).bit_length()
    spectrum = np.fft.rfft(signal, size)
    spectrum *= np.interp(np.fft.rfftfreq(size, 1 / rate), _BAND_HERTZ, _BAND_GAIN)
    return np.fft.irfft(spectrum)[: len(signal)].astype(np.float32)


class _Likeness:
    """For each lag, the correlation of `ours[lag + i]` with `theirs[i]` where both exist."""

    def __init__(self, ours: Signal, theirs: Signal, rate: int) -> None:
        size = 1 << (len(ours) + len(theirs)).bit_length()
        spectrum = np.fft.rfft(ours, size)
        spectrum *= np.fft.rfft(theirs, size).conj()
        self._products = np.fft.irfft(spectrum)
        self._ours, self._theirs = _running_energy(ours), _running_energy(theirs)
        self._least_in_common = to_samples(_LEAST_IN_COMMON, rate)

    def __call__(self, first: int, stop: int) -> NDArray[np.float64]:
        lags = np.arange(first, stop)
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


def _clear_peak(likeness: NDArray[np.float64]) -> int | None:
    """The best lag, if every other peak leaves clearly more of the sound unexplained."""
    inner = likeness[1:-1]
    peaks = 1 + np.flatnonzero((inner > likeness[:-2]) & (inner >= likeness[2:]))
    if len(peaks) < 2:
        return None
    rival, best = peaks[np.argsort(likeness[peaks])[-2:]]
    clear = 1 - likeness[rival] >= 1.5 * (1 - likeness[best]) + _CLEAR_LEAD
    return int(best) if clear and likeness[best] >= _LEAST_LIKENESS else None
