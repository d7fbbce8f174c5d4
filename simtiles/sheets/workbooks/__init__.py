"""The tabs of a workbook: .xlsx, .xls or .ods. No one library reads all that matters of each."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import polars as pl

from simtiles.core.errors import InputError
from simtiles.sheets.workbooks import ods, xls, xlsx
from simtiles.sheets.workbooks.tab import Tab

_ZIP = b"PK\x03\x04"
STARTS = (_ZIP, b"\xd0\xcf\x11\xe0")  # the second is Excel 97's
MAX_BYTES = 100_000_000
_ALWAYS_UNPACKED, _MOST_UNPACKED = 50_000_000, 1_000_000_000
_MAX_EXPANSION = 100  # a real .xlsx unpacks to about 10 times its size


def read_tabs(content: bytes, file: str, choose: Callable[[list[str]], list[str]]) -> Iterator[Tab]:
    """One at a time, those that `choose` picks from the names of all."""
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{file}: it is over the limit of {MAX_BYTES / 1e6:g} MB for a workbook; "
            "save the data as CSV"
        )
    with _refusing_damage(file):
        book = _open(content, file)
    for name in choose(book.names):
        with _refusing_damage(file):
            tab = Tab(f"{file}#{name}", *book.read(name))
        yield tab


def _open(content: bytes, file: str) -> xls.Book | ods.Book | xlsx.Book:
    if not content.startswith(_ZIP):
        return xls.Book(content)
    archive = ZipFile(BytesIO(content))
    limit = min(max(_ALWAYS_UNPACKED, _MAX_EXPANSION * len(content)), _MOST_UNPACKED)
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(
            f"{file}: it unpacks to more than {limit / 1e6:,.0f} MB, which is the limit for a "
            "workbook of its size; save the data as CSV"
        )
    if archive.testzip():  # a part is not of the size that it claims
        raise BadZipFile
    if "content.xml" in archive.namelist():
        return ods.Book(archive, file)
    return xlsx.Book(content, archive, file)


@contextmanager
def _refusing_damage(file: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and drawings that are skipped
            yield
    except InputError:
        raise
    # The libraries meet a damaged file with errors of every kind.
    except (Exception, pl.exceptions.PanicException):
        raise InputError(
            f"{file}: this is not a workbook that can be read; "
            "save it as .xlsx without a password, or as CSV"
        ) from None
