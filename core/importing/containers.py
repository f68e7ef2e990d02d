"""A file, folder or archive as a series of streams, within limits."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

from charset_normalizer import from_bytes

from ..errors import TweetAtlasError
from ..progress import Progress

LONGEST_LINE = 32_000_000
MOST_UNPACKING = 500
ALWAYS_UNPACKED = 64_000_000
ENCODING_HINT = "If the text looks wrong, set ENCODING, such as cp1251 (Cyrillic) or cp932 (Shift-JIS)."

_FIRST_BYTES = 64_000
# One emoji makes a whole piece of text four times as large, so small pieces are quicker.
_BLOCK_BYTES = 16_000
_HEAD_BYTES = 256_000
_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_UP_TO_WHOLE_CHARACTER = re.compile(rb"(?:..)*[\x00-\x7f]{2}", re.DOTALL).match
_CONTROLS = re.compile("[\x01-\x08\x0e-\x1a\ufffd]")
_SIDE_FILES = {".shx", ".prj", ".cpg", ".qix", ".qml", ".qmd", ".csvt", ".gpkg-wal", ".gpkg-shm"}
_ARCHIVED_TWEETS = re.compile(r"(.*/)?tweets?(-part\d+|/\d{4}_\d\d)?\.js").fullmatch


class UnreadableFile(TweetAtlasError):
    """The rest of one file cannot be read. Other files still can."""


@dataclass(frozen=True)
class File:
    """`size` is in bytes on disk, `opened_size` of what `open` gives. GDAL reads `location`."""

    name: str
    size: int
    opened_size: int
    open: Callable[[], IO[bytes]]
    location: str

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


def list_files(path: Path, stack: ExitStack) -> list[File]:
    """The files at a path, by name. `stack` keeps archives open."""
    if not path.exists():
        raise TweetAtlasError(f"{path} does not exist. Check the path.")
    if not path.is_dir() or path.suffix.lower() == ".gdb":
        return _files_in(path, path.name, stack)
    found = {item.relative_to(path).as_posix(): item for item in path.rglob("*") if item.is_file()}
    return [file for name in _wanted(list(found)) for file in _files_in(found[name], name, stack)]


def check_unpacking(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, MOST_UNPACKING * packed):
        raise TweetAtlasError(
            f"{name} unpacks to over {MOST_UNPACKING} times its size, which is the limit and which no file "
            "of tweets does. If you trust it, unpack it first."
        )


def too_long(name: str, line: int) -> TweetAtlasError:
    return TweetAtlasError(
        f"Line {line:,} of {name} starts a row or record of over {LONGEST_LINE:,} characters, which is the "
        "limit. Save the file with one tweet to a line."
    )


def read_text(file: File, encoding: str, progress: Progress) -> Iterator[str]:
    """The text in pieces, with \\n for every kind of line end and without NULs."""
    head = _head(file, progress.part(0, 0))
    encoding, is_detected = encoding or encoding_of(head), not encoding
    decoder = io.IncrementalNewlineDecoder(_decoder(encoding), translate=True)
    try:
        start = _decoder(encoding).decode(head[:_FIRST_BYTES])
    except UnicodeError:
        raise UnreadableFile(f"it is not in {encoding}; leave ENCODING empty") from None
    if len(_CONTROLS.findall(start)) > len(start) / 12 + 8:
        raise UnreadableFile(
            f"it is no table or archive, or its text is not in {encoding.replace('_', '-')}; for another "
            "code page, set ENCODING, such as cp1251 or cp932"
        )
    if is_detected and not encoding.startswith("utf"):
        progress.warn(f"{file.name} is not in UTF-8, so it is read as {encoding} (Western). {ENCODING_HINT}")
    damaged = 0
    for block, _ in chain(_blocks(file, progress), [(b"", 0)]):
        piece = decoder.decode(block, not block)
        damaged += piece.count("\ufffd")
        yield piece.replace("\0", "").replace("\ufeff", "")
    if damaged:
        # A few are in most collections, left by whatever cut a tweet short.
        (progress.warn if damaged > file.opened_size / 20_000 else progress.info)(
            f"{damaged:,} characters of {file.name} are damaged or in another code page, and show as "
            f"\ufffd. {ENCODING_HINT}"
        )


def encoding_of(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows' Western code page, by which of them the bytes are valid in."""
    # With chunks to read, the library would go by how tidy the text looks, and tweets are untidy.
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    return match.encoding if match else "utf_8"


def _blocks(file: File, progress: Progress) -> Iterator[tuple[bytes, int]]:
    """Unpacked bytes, with how many stored bytes have been read so far."""
    try:
        with file.open() as stored, _UNPACKERS.get(file.suffix, nullcontext)(stored) as stream:
            unpacked = 0
            while block := stream.read1(_BLOCK_BYTES if unpacked else _FIRST_BYTES):
                unpacked, packed = unpacked + len(block), stored.tell()
                check_unpacking(file.name, packed, unpacked)
                progress.report(min(packed / max(file.opened_size, 1), 1))
                yield block, packed
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
        raise UnreadableFile(f"it is cut off, damaged or locked ({error})") from None


def _head(file: File, progress: Progress) -> bytes:
    """The start, up to a whole character. Unpacking it also refuses a bomb before any of it is parsed."""
    head = b""
    # Damage is met again, and reported, when the rows before it have been read.
    with suppress(UnreadableFile):
        for block, stored in _blocks(file, progress):
            head += block if len(head) < _HEAD_BYTES else b""
            if stored > _HEAD_BYTES:
                break
    whole = _UP_TO_WHOLE_CHARACTER(head) if len(head) >= _HEAD_BYTES or not head[-1:].isascii() else None
    return whole[0] if whole else head


def standard_name(encoding: str) -> str:
    """One that GDAL knows too, such as ISO8859-1 for latin_1."""
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise TweetAtlasError(
            f'ENCODING is "{encoding}", which is unknown. Write it like utf-8 or cp1252.'
        ) from None
    return codecs.lookup(encoding).name.replace("_", "-").upper()


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    return codecs.getincrementaldecoder(standard_name(encoding))("replace")


def _files_in(path: Path, name: str, stack: ExitStack) -> list[File]:
    size = path.stat().st_size
    if path.suffix.lower() != ".zip":
        return [File(name, size, size, lambda: path.open("rb"), str(path))]
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
    except zipfile.BadZipFile:
        raise TweetAtlasError(f"{name} is cut off or is not a zip file. Fetch it again.") from None
    members = {member.filename: member for member in archive.infolist() if not member.is_dir()}
    check_unpacking(name, size, sum(member.file_size for member in members.values()))
    return [
        File(
            f"{name}/{inner}",
            members[inner].compress_size,
            members[inner].file_size,
            partial(archive.open, members[inner]),
            f"/vsizip/{{{path}}}/{inner}",
        )
        for inner in _wanted(list(members))
    ]


def _wanted(names: list[str]) -> list[str]:
    shown = [name for name in sorted(names) if not re.search(r"(^|/)(\.|~\$|__MACOSX/)", name)]
    # An account archive also holds private messages and liked tweets, which must stay out.
    accounts = [name for name in shown if PurePosixPath(name).name == "account.js"]
    if tweets := [name for name in shown if _ARCHIVED_TWEETS(name)]:
        scripts = [name for name in shown if name.endswith(".js") and name not in tweets]
        if accounts or scripts:
            return sorted(accounts + tweets)
    shapes = {name[:-4] for name in shown if name.lower().endswith(".shp")}
    return [
        name
        for name in shown
        if PurePosixPath(name).suffix.lower() not in _SIDE_FILES
        and not (name.lower().endswith(".dbf") and name[:-4] in shapes)
    ]
