"""Finding quiet stretches in a stream of 16-bit samples."""

from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from shared.domain.media import DEAD_AIR_DBFS, Shape

_BLOCKS_PER_SECOND = 100
_SHORTEST = 9  # blocks: the whole ones that any tenth of a second contains
_WINDOW = 50  # blocks, over which the level of hum and hiss is steady
_QUIET_POWER = 2**30 * 10 ** (DEAD_AIR_DBFS / 10)
_SOUND_POWER = 10 * _QUIET_POWER  # a block above it is sound, however quiet its window is
_CHUNK = 2**20  # bytes
_GLIMPSES = 16  # samples of a block

Blocks = NDArray[np.int16]  # by block, sample and channel


def quiet_stretches(pcm: IO[bytes], shape: Shape) -> Iterator[range]:
    """Samples whose RMS level is below that of dead air, widened by a block so that none is left out."""
    block = max(1, shape.rate // _BLOCKS_PER_SECOND)
    width = block * shape.channels
    window_bytes = 2 * width * _WINDOW
    done, since = 0, None
    while data := pcm.read(max(1, _CHUNK // window_bytes) * window_bytes):
        samples = np.frombuffer(data, "<i2", len(data) // (2 * width) * width)
        blocks = samples.reshape(-1, block, shape.channels)
        for edge in np.flatnonzero(np.diff(_are_quiet(blocks), prepend=since is not None)).tolist():
            if since is not None and done + edge - since >= _SHORTEST:
                yield range((since - 1) * block, (done + edge + 1) * block)
            since = done + edge if since is None else None
        done += len(blocks)
    if since is not None and done - since >= _SHORTEST:
        yield range((since - 1) * block, (done + 1) * block)


def _are_quiet(blocks: Blocks) -> NDArray[np.bool_]:
    quiet = np.zeros(len(blocks), np.bool_)
    edges = np.flatnonzero(np.diff(_may_be_quiet(blocks), prepend=False, append=False))
    for first, stop in edges.reshape(-1, 2).tolist():
        if stop - first >= _SHORTEST or first == 0 or stop == len(blocks):
            windows = np.array_split(blocks[first:stop], max(1, (stop - first) // _WINDOW))
            quiet[first:stop] = np.concatenate([_are_quiet_together(window) for window in windows])
    return quiet


def _may_be_quiet(blocks: Blocks) -> NDArray[np.bool_]:
    """In most blocks the steps between a few samples show sound, and the rest need no look."""
    few = blocks[:, :: max(1, blocks.shape[1] // _GLIMPSES), 0].astype(np.float32)
    steps = few[:, 1:] - few[:, :-1]
    faint: NDArray[np.bool_] = np.einsum("ij,ij->i", steps, steps) <= 2 * _SOUND_POWER * steps.shape[1]
    return faint


def _are_quiet_together(blocks: Blocks) -> NDArray[np.bool_]:
    """Quiet on every channel, alone or on average with the other blocks. A steady offset is no sound."""
    values = blocks.transpose(2, 0, 1).astype(np.float32, order="C")
    means = np.einsum("cij->ci", values) / blocks.shape[1]
    values -= np.sort(means)[:, len(blocks) // 2, None, None]
    powers = np.einsum("cij,cij->ci", values, values) / blocks.shape[1]
    loudest: NDArray[np.float32] = powers.max(axis=0)
    faint = loudest < _SOUND_POWER
    is_quiet_on_average = (powers @ faint).max() < _QUIET_POWER * faint.sum()
    return faint if is_quiet_on_average else loudest < _QUIET_POWER
