"""Runs the offair command in a child that has been given faults. The product knows nothing of them.

A fault is a function that patches the child before the command starts.
"""

import errno
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import contextmanager, suppress
from functools import wraps
from importlib import import_module
from pathlib import Path

import psutil

WOKEN = "it has finished the job in which it was paused"

_STAGES = ("discovery", "metadata", "classification", "composition", "archiving")
_RANDOM = re.compile(r"[0-9a-f]{16,}|(?<=/\.)(making|mp4)-\w+")

# Children are forked from a server that has imported everything, so that one starts in milliseconds.
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        *(f"workers.{stage}" for stage in _STAGES),
        *("workers.cli.batch", "workers.runtime.monitoring", "workers.discovery.watching", "watchfiles"),
        *("shared.media.audio.surveying", "shared.media.audio.composing", "shared.operations.report"),
        *("shared.operations.verify", "playhouse.migrations", "psycopg", "kombu.transport.pyamqp", __name__),
    ]
)


class Child:
    def __init__(self, station, arguments, log, faults=()):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("OFFAIR_")}
        given = (station.root, inherited | station.environment, list(map(str, arguments)), log, faults)
        self.log = log
        log.touch()
        self._process = _forks.Process(target=_main, args=given, daemon=True)
        self._process.start()
        self.pid = self._process.pid

    def wait(self, seconds=120):
        """Its exit code, or None if it is still running."""
        self._process.join(seconds)
        return self._process.exitcode

    def is_halted(self):
        """Whether it has ended or is paused."""
        with suppress(psutil.NoSuchProcess):
            return self.wait(0) is not None or psutil.Process(self.pid).status() == psutil.STATUS_STOPPED
        return True

    def send(self, number):
        if self.wait(0) is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send(signal.SIGKILL)
        self.wait()


def _main(folder, environment, arguments, log, faults):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    with open(log, "ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    for fault in faults:
        fault()
    sys.argv = ["offair", *arguments]
    import_module("workers.cli").main()


def constants(values):
    """Set constants by their dotted names."""
    for name, value in values.items():
        module, _, constant = name.rpartition(".")
        assert hasattr(import_module(module), constant), name
        setattr(import_module(module), constant, value)


def _around(owner, name, wrapper):
    original = getattr(owner, name)
    setattr(owner, name, wraps(original)(lambda *args, **options: wrapper(original, *args, **options)))


def at_each_step(act):
    """Call `act` with a name before and after each change to a store, and after each commit about files."""
    from shared.storage import local
    from shared.storage.s3 import S3Store
    from workers.runtime.attempt import Attempt

    def note(*words):
        act(_RANDOM.sub("*", " ".join(map(str, words))))

    def watch(owner, name, subjects):
        def wrapper(original, *args, **options):
            note("before", name, *args[subjects])
            result = original(*args, **options)
            note("after", name, *args[subjects])
            return result

        _around(owner, name, wrapper)

    @contextmanager
    def commit(original, attempt):
        caller = sys._getframe(2).f_code.co_name
        with original(attempt):
            yield
        if attempt.job.stage in ("composition", "archiving"):
            note("committed", attempt.job.kind, caller)

    watch(local, "rename_new", slice(2))  # a move, or a finished copy that takes its name
    watch(os, "replace", slice(2))
    watch(Attempt, "stage", slice(1, 2))
    for store in (local.LocalStore, S3Store):
        watch(store, "remove", slice(1, 2))
    for name in ("put", "copy"):
        watch(S3Store, name, slice(1, 3))
    _around(Attempt, "commit", commit)


def signal_at_next_step(steps, number, pattern=""):
    """Signal oneself at the first matching step that the file `steps` does not list yet, and list it."""
    turn, spent = threading.Lock(), threading.Event()

    def act(step):
        with turn:
            if re.match(pattern, step) and not spent.is_set() and step not in steps.read_text().splitlines():
                spent.set()
                with steps.open("a") as file:
                    print(step, file=file)
                signal.raise_signal(number)

    def conclude(original, *args):
        original(*args)
        if spent.is_set():
            print(WOKEN, flush=True)

    at_each_step(act)
    _around(import_module("workers.runtime.outcomes"), "conclude", conclude)


def kill_at_step(count):
    left = iter(range(count - 1, -(2**31), -1))
    at_each_step(lambda _: next(left) or signal.raise_signal(signal.SIGKILL))


def send_everything_twice():
    from shared.broker.lines import Line

    def publish(original, line, messages):
        original(line, [copy for message in messages for copy in (message, message)])

    _around(Line, "publish", publish)


def full_disk(folder, flag):
    """While the file `flag` exists, nothing that offair itself writes below `folder` reaches the disk."""
    from shared.storage import local

    def place(original, draft, target, rename):
        if flag.exists() and target.is_relative_to(folder):
            draft.truncate(1)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(target))
        original(draft, target, rename)

    _around(local, "_place", place)


def wrap_ffmpeg(station, script):
    """Put shell commands before the station's ffmpeg. They may change its arguments."""
    folder = station.root / ".bin"
    folder.mkdir()
    Path(folder, "ffmpeg").write_text(f'#!/bin/bash\n{script}\nexec {shutil.which("ffmpeg")} "$@"\n')
    Path(folder, "ffmpeg").chmod(0o755)
    station.environment["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


@contextmanager
def consumer_timeout(rabbitmq, milliseconds):
    """For channels that are opened meanwhile."""

    def set_limits(timeout, tick):
        settings = {"consumer_timeout": timeout, "channel_tick_interval": tick}
        code = ", ".join(f"application:set_env(rabbit, {name}, {value})" for name, value in settings.items())
        if container := getattr(rabbitmq.runner, "container", None):
            assert container.exec_run(["rabbitmqctl", "eval", f"{code}."]).exit_code == 0
        else:
            control = Path(rabbitmq.runner.command[0]).with_name("rabbitmqctl")
            subprocess.run([control, "eval", f"{code}."], check=True, **rabbitmq.runner.options)

    set_limits(milliseconds, 250)
    try:
        yield
    finally:
        set_limits(1_800_000, 60_000)


def hold_encoding(station):
    """Encoding an MP3 makes the file `.entered`, and then waits until the file `.gate` is gone."""
    (station.root / ".gate").touch()
    wrap_ffmpeg(
        station, 'case "$*" in *mp3lame*) : > .entered; while [ -e .gate ]; do sleep 0.1; done;; esac'
    )


def disk_blinks(*folders):
    """Each place in the code misses the first file that it looks for here, as if the disk were just away."""
    from shared.storage.local import LocalStore

    blinked = set()

    def is_away(location):
        callers = tuple(frame.f_code.co_qualname for frame, _ in traceback.walk_stack(None))
        is_below = any(Path(location).is_relative_to(folder) for folder in folders)
        if not is_below or location.endswith("/marker") or callers in blinked or not Path(location).exists():
            return False
        blinked.add(callers)
        return True

    _around(LocalStore, "stamp", lambda original, store, at: None if is_away(at) else original(store, at))


def unmount_at_first_checksum(folder, *, comes_back):
    from shared.storage.local import LocalStore

    away, turn, spent = folder.with_name("away"), threading.Lock(), threading.Event()

    def sha256(original, *args):
        with turn:
            if spent.is_set():
                return original(*args)
            spent.set()
            folder.rename(away)
            try:
                return original(*args)
            finally:
                if comes_back:
                    away.rename(folder)

    _around(LocalStore, "sha256", sha256)
