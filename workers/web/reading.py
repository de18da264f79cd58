"""Reading any part of a catalogued file, as long as it lies in offair's folders."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, BinaryIO

from flask import abort

from shared.db import roots
from shared.db.models import File
from shared.errors import UsageError
from shared.operations import replacements
from shared.storage import is_inside, resolve, store_for
from shared.storage.base import S3
from workers.web.lookups import settings

if TYPE_CHECKING:
    from shared.storage.s3_api import Api

_GONE = "The file is no longer where the catalogue has it."


@dataclass(frozen=True)
class Checked:
    location: str  # with no link in it
    size: int
    version: str

    @property
    def is_local(self) -> bool:
        return not self.location.startswith(S3)

    def open(self) -> BinaryIO:
        """Looks again once it is open, in case a link has been put in its way since the check."""
        file = open(self.location, "rb")  # noqa: SIM115
        is_same = os.path.samestat(os.fstat(file.fileno()), os.lstat(self.location))
        if not is_same or resolve(self.location) != self.location:
            file.close()
            abort(404, _GONE)
        return file

    def download(self, part: range) -> Iterator[bytes]:
        if part:
            wanted = f"bytes={part.start}-{part.stop - 1}"
            yield from _s3().chunks(self.location, Range=wanted, IfMatch=self.version)


def checked(file: File) -> Checked:
    location = resolve(file.location)
    try:
        replacements.locate(settings(), location, any_file=False)
    except UsageError:
        _require_mounted(file.location)
        abort(404, _GONE)
    stamp = store_for(location).stamp(location) or abort(404, _GONE)
    return Checked(location, stamp.size, stamp.version)


def _require_mounted(location: str) -> None:
    """A file on a disk that is not mounted is not gone."""
    for folder in {own for each in settings().channels.values() for own in (each.archive, each.recycle)}:
        if is_inside(location, folder):
            roots.check(folder)


@cache
def _s3() -> "Api":
    from shared.storage.s3_api import Api  # boto3 is slow to import

    return Api()
