"""Time and memory of searching a two-hour window with a broadcaster's sound (5.1 AC-3 at 384 kbit/s).

Five minutes are generated and repeated, so the theme plays at least 24 times. The picture is tiny,
but the stream is padded to the given rate. Takes the same folders as the evaluation.
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import psutil

from shared.domain.media import Excerpt, Source
from shared.domain.slots import Search
from shared.domain.spans import Span
from shared.domain.time import HOUR, MINUTE, instant
from shared.media.search.finding import find_show
from shared.media.video.measuring import measure
from tests.benchmarks.weekends import library, recorder
from tests.benchmarks.weekends.airing import CUE, Director

WINDOW = Span(0, 2 * HOUR).shifted(instant(datetime(2026, 6, 6, 21, tzinfo=UTC)))
LOOP_SECONDS, LOOPS = 300, 24


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    library.add_options(parser)
    parser.add_argument("--mbits", type=float, default=1, help="of the stream; 14 needs 13 GB of disk")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(timed(*prepare(Path(folder), library.load(options.music, options.speech), options.mbits)))


def prepare(folder, sounds, mbits):
    rng = np.random.default_rng(1)
    director = Director(rng, sounds, LOOP_SECONDS, 90)
    airing = director.direct()
    loop, video, captions = folder / "loop.ts", folder / "window.ts", folder / "window.srt"
    surround = "-c:a ac3 -ar 48000 -b:a 384k -af pan=5.1(side)|FC=c0|FL=.3*c0|FR=.3*c0|SL=.1*c0|SR=.1*c0"
    recorder.save_video(loop, airing.sound * np.float32(0.06), surround)
    library.ffmpeg("-stream_loop", LOOPS - 1, "-i", loop, "-c", "copy", "-muxrate", f"{mbits}M", video)
    airing.words = [(at + turn * LOOP_SECONDS, word) for turn in range(LOOPS) for at, word in airing.words]
    captions.write_bytes(recorder.srt(airing, "roll-up captions", 0, LOOPS * LOOP_SECONDS))
    source = Source(video, WINDOW, measure(video, WINDOW.length), {".srt": captions})
    return Search(WINDOW, (CUE,), str(recorder.save_theme(rng, director.theme, folder))), source


def timed(search, source):
    """Searches in a fresh process, and watches the memory of that process and its children together."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        searcher = psutil.Process(pool.submit(os.getpid).result())
        job, peak = pool.submit(_search, search, source), 0
        while not job.done():
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(one.memory_info().rss for one in [searcher, *searcher.children()]))
            time.sleep(0.1)
        return f"{job.result()}, {peak / 1e6:.0f} MB at most with ffmpeg"


def _search(search, source):
    began = time.perf_counter()
    result = find_show(
        search, [Excerpt(source, WINDOW)], Span(0, 30 * MINUTE).shifted(WINDOW.start), 2 * MINUTE
    )
    wall, cpu = time.perf_counter() - began, sum(os.times()[:4])
    share = wall / (LOOPS * LOOP_SECONDS)
    return f"{result.reason}\n{wall:.1f} s ({share:.2%} of the window), {cpu:.1f} s of CPU"


if __name__ == "__main__":
    main()
