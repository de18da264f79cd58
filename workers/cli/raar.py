"""One run in place of RAAR's bin/import."""

import logging
import os
import sys
import syslog
from contextlib import closing
from pathlib import Path

from shared import logs
from shared.db.connection import database
from shared.errors import SystemFault, UsageError
from shared.raar.access import require_same_archive
from shared.raar.variables import CHANNEL, settings_from
from shared.settings import Channel
from shared.storage.base import S3
from workers.cli import options
from workers.cli.batch import run_batch

_PRIORITIES = {logging.INFO: syslog.LOG_INFO, logging.WARNING: syslog.LOG_WARNING}


class _Syslog(logging.Handler):
    """Through the C library, which knows where the system's log listens."""

    def emit(self, record: logging.LogRecord) -> None:
        syslog.syslog(_PRIORITIES.get(record.levelno, syslog.LOG_ERR), self.format(record))


def import_like_raar() -> None:
    start_log()
    settings = settings_from(os.environ, Path.cwd())
    _prepare_archive(settings.channels[CHANNEL])
    options.open_catalogue(settings)
    with closing(database):
        require_same_archive(settings.channels[CHANNEL])
    run_batch(settings)


def start_log() -> None:
    targets = {os.environ.get(name, "").strip(): name for name in ("RAILS_LOG", "RAAR_LOG")}
    handlers = [_handler(target, variable) for target, variable in targets.items() if target]
    if not handlers:
        options.start_log()
        return
    # Cron mails what is printed, so the reason for a failed run goes there too.
    failures = logging.StreamHandler()
    failures.setLevel(logging.ERROR)
    logs.send_to(failures, as_json=options.logs_as_json())
    for handler in handlers:
        handler.setFormatter(failures.formatter)
        logs.log.addHandler(handler)


def _handler(target: str, variable: str) -> logging.Handler:
    if target.lower() == "stdout":
        return logging.StreamHandler(sys.stdout)
    if target.lower() == "syslog":
        syslog.openlog("offair", syslog.LOG_PID)
        return _Syslog()
    try:
        return logging.FileHandler(target, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"{variable}: cannot write to {target}: {error.strerror}") from None


def _prepare_archive(channel: Channel) -> None:
    """The state lives inside the archive, so nothing would notice a new one on an unmounted disk."""
    if channel.archive.startswith(S3):
        raise UsageError("ARCHIVE_HOME must be a folder on this machine; a bucket needs a settings file")
    if not Path(channel.archive).parent.is_dir():
        raise SystemFault(f"ARCHIVE_HOME: {channel.archive} does not exist; mount or create it")
    Path(channel.hidden_folder).mkdir(parents=True, exist_ok=True)
