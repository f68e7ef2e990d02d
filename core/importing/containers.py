"""Stage 1: the files in a folder or archive, and their text, within limits."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from charset_normalizer import from_bytes

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress

LONGEST_LINE = 32_000_000
MOST_UNPACKING = 500
ALWAYS_UNPACKED = 64_000_000
ENCODING_HINT = "If the text looks wrong, set ENCODING, such as cp1250 (Central European) or big5."
# The styles that the plugin saves with its results hold this.
RESULT_MARK = "tweet_atlas/record"

# One emoji makes a whole piece of text four times as large, so beyond ASCII small pieces are quicker.
_BLOCK_BYTES, _ASCII_BLOCK_BYTES = 16_000, 96_000
_HEAD_BYTES = 256_000
_CODE_PAGES = ["utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1251", "gb18030", "cp932", "cp949"]
_CONTROLS = re.compile("[\x01-\x08\x0e-\x1a]")
_UNPACKERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open, ".tbz2": bz2.open, ".xz": lzma.open,
}  # fmt: skip
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, RuntimeError)
_DEEPEST_ARCHIVE = 3
_is_archive = re.compile(r"\.(zip|tgz|tbz2|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE).search
_is_hidden = re.compile(r"(^|/)(\.|~\$|__MACOSX/)").search
_is_side_file = re.compile(r"\.(shx|prj|cpg|qix|qml|qmd|csvt|gpkg-wal|gpkg-shm)$", re.IGNORECASE).search
_is_archived_tweets = re.compile(r"(^|/)(community-)?tweets?(-part\d+|/\d{4}_\d\d)?\.js$").search
# Files that fill in the tweets of another, and so are read just before it.
is_companion = re.compile(r"(^|/)(account\.js|note-tweet(-part\d+)?\.js|users_\d*\.json)$").search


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

    @property
    def is_result(self) -> bool:
        """Whether the plugin has saved a style beside it, which can be for no other file of that name."""
        style = Path(self.location).with_suffix(".qml")
        if not (style.is_file() and RESULT_MARK.encode() in style.read_bytes()):
            return False
        return len(_wanted([item.name for item in style.parent.iterdir() if item.stem == style.stem])) == 1


def files_at(path: Path, outputs: Collection[Path] = ()) -> list[File]:
    """A file with its companions, or the files of a folder but for `outputs`. Archives stay closed."""
    if not path.exists():
        raise TweetAtlasError(f"{path} does not exist. Check the path.")
    if path.is_dir() and path.suffix.lower() != ".gdb":
        found = {item.relative_to(path).as_posix(): item for item in path.rglob("*") if item.is_file()}
        written = {output.resolve() for output in outputs}
        paths = {name: found[name] for name in _wanted(found) if found[name].resolve() not in written}
    else:
        beside = [path.name.replace("data_", "users_", 1)]
        beside += ["account.js", "note-tweet.js"] if _is_archived_tweets(path.name) else []
        paths = {name: path.parent / name for name in beside if is_companion(name)} | {path.name: path}
    sizes = {name: item.stat().st_size for name, item in paths.items() if item.exists()}
    return [
        File(name, size, size, partial(_opened, paths[name]), str(paths[name]))
        for name, size in sizes.items()
    ]


def members(file: File, stack: ExitStack, progress: Progress = SILENT, depth: int = 0) -> list[File]:
    """The files in an archive, which `stack` keeps open, or else the file itself."""
    if not _is_archive(file.name) or depth == _DEEPEST_ARCHIVE:
        return [file]
    path, kind = on_disk(file, stack, progress), "zip" if file.suffix == ".zip" else "tar"
    try:
        listed = (_zip_members if kind == "zip" else _tar_members)(path, stack, progress)
    except _DAMAGE:
        raise UnreadableFile(f"it is cut off or is not a {kind} file") from None
    check_unpacking(file.name, file.size, sum(opened_size for _, opened_size, _ in listed.values()))
    inner = [
        File(f"{file.name}/{name}", *listed[name], f"/vsi{kind}/{{{path}}}/{name}")
        for name in _wanted(listed)
    ]
    return [found for item in inner for found in members(item, stack, progress, depth + 1)]


def list_files(path: Path, stack: ExitStack) -> list[File]:
    """The files at a path, with every archive opened."""
    return [member for file in files_at(path) for member in members(file, stack)]


def on_disk(file: File, stack: ExitStack, progress: Progress) -> str:
    """The path of the file, or of an unpacked copy, for readers that jump about in it."""
    if not file.location.startswith("/vsi") and file.suffix not in _UNPACKERS:
        return file.location
    path = Path(
        stack.enter_context(TemporaryDirectory()),
        "unpacked" + (".tar" if file.suffix in _UNPACKERS else file.suffix),
    )
    with path.open("wb") as copy:
        copy.writelines(block for block, _ in _blocks(file, progress.part(0, 0)))
    return str(path)


def read_text(file: File, encoding: str, progress: Progress) -> Iterator[str]:
    """The text in pieces, with \\n for every kind of line end and without NULs."""
    head = _head(file, progress.part(0, 0))
    used = standard_name(encoding or encoding_of(head))
    make_decoder = codecs.getincrementaldecoder(used)
    try:
        start = make_decoder("replace").decode(head)
    except UnicodeError:
        raise UnreadableFile(f"it is not in {used}; leave ENCODING empty") from None
    if len(_CONTROLS.findall(start)) > len(start) / 20 + 8:
        raise UnreadableFile("it is no text, table or archive")
    if not encoding and not used.startswith("UTF"):
        progress.warn(f"{file.name} is not in UTF-8, so it is read as {used}. {ENCODING_HINT}")
    damaged = 0
    for piece, lost in _decoded(file, make_decoder("replace"), progress):
        damaged += lost
        yield piece.replace("\0", "").replace("\ufeff", "") if "\0" in piece or "\ufeff" in piece else piece
    if damaged:
        line = 1
        for piece, lost in _decoded(file, make_decoder("replace"), progress.part(1, 1)):
            line += piece.count("\n", 0, piece.find("\ufffd") if lost else len(piece))
            if lost:
                break
        progress.warn(
            f"{file.name}: {damaged:,} character(s) are not {used} and show as \ufffd. "
            f"The first is on line {line:,}. {ENCODING_HINT}"
        )


def encoding_of(head: bytes) -> str:
    """What charset-normalizer says. It rules UTF-8 out for one bad byte, so that is tested first."""
    stray = len(head) - len(head.decode(errors="ignore").encode())
    if 4 * stray <= len(re.findall(b"[\x80-\xff]", head)) and not _is_wide(head):
        return "utf_8"
    match = from_bytes(head, threshold=1, cp_isolation=_CODE_PAGES).best()
    return match.encoding if match else "utf_8"


def standard_name(encoding: str) -> str:
    """One that GDAL knows too, such as ISO8859-1 for latin_1."""
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise TweetAtlasError(
            f'ENCODING is "{encoding}", which is unknown. Write it like utf-8 or cp1252.'
        ) from None
    return codecs.lookup(encoding).name.replace("_", "-").upper()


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


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def _blocks(file: File, progress: Progress) -> Iterator[tuple[bytes, int]]:
    """Unpacked bytes, with how many stored bytes have been read so far."""
    try:
        with file.open() as stored, _UNPACKERS.get(file.suffix, nullcontext)(stored) as stream:
            unpacked, block = 0, b""
            while block := stream.read1(_ASCII_BLOCK_BYTES if block.isascii() else _BLOCK_BYTES):
                unpacked, packed = unpacked + len(block), stored.tell()
                check_unpacking(file.name, packed, unpacked)
                progress.report(min(packed / max(file.opened_size, 1), 1))
                yield block, packed
    except _DAMAGE as error:
        raise UnreadableFile(f"it is cut off, damaged or locked ({error})") from None


def _decoded(file: File, decoder: codecs.IncrementalDecoder, progress: Progress) -> Iterator[tuple[str, int]]:
    """Pieces of text, with the number of characters in each that could not be decoded."""
    lines = io.IncrementalNewlineDecoder(decoder, translate=True)
    for block, _ in chain(_blocks(file, progress), [(b"", 0)]):
        piece = lines.decode(block, not block)
        # A replacement character that the file itself spells out is no damage of this reading.
        yield piece, "\ufffd" in piece and max(piece.count("\ufffd") - block.count("\ufffd".encode()), 0)


def _head(file: File, progress: Progress) -> bytes:
    """The start, in whole characters. Unpacking it also refuses a bomb before any of it is parsed."""
    head = b""
    # Damage is met again, and reported, when the rows before it have been read.
    with suppress(UnreadableFile):
        for block, stored in _blocks(file, progress):
            head += block if len(head) < _HEAD_BYTES else b""
            if stored > _HEAD_BYTES:
                break
    # No character of several bytes holds a line end, and those of UTF-16 come in twos.
    end = head.rfind(b"\n") + 1
    return head[: end + (end % 2 and _is_wide(head))] if len(head) >= _HEAD_BYTES and end else head


def _is_wide(head: bytes) -> bool:
    """In UTF-16, every separator and digit comes with a NUL."""
    return head.count(0, 0, 200) > 4 and b"\0\0\0" not in head[:200]


def _zip_members(path: str, stack: ExitStack, progress: Progress) -> dict[str, tuple[int, int, Any]]:
    archive = stack.enter_context(zipfile.ZipFile(path))
    return {
        item.filename: (item.compress_size, item.file_size, partial(archive.open, item))
        for item in archive.infolist()
        if not item.is_dir()
    }


def _tar_members(path: str, stack: ExitStack, progress: Progress) -> dict[str, tuple[int, int, Any]]:
    archive, listed = stack.enter_context(tarfile.TarFile(path)), {}
    # A tar that is cut off gives the members before the cut, and the last of them reports it.
    with suppress(tarfile.ReadError):
        for item in filter(tarfile.TarInfo.isfile, archive):
            progress.check()
            listed[item.name.removeprefix("./")] = item.size, item.size, partial(archive.extractfile, item)
    return listed


def _wanted(names: Collection[str]) -> list[str]:
    """The files that may hold tweets, by name, each after its companions."""
    shown = [name for name in sorted(names) if not _is_hidden(name) and not _is_side_file(name)]
    # An account archive also holds private messages and liked tweets, which must stay out.
    tweets = list(filter(_is_archived_tweets, shown))
    if tweets and sum(name.endswith(".js") for name in shown) > len(tweets):
        tweets.sort(key=lambda name: ("community" in name, "-part" in name))
        return sorted([*filter(is_companion, shown), *tweets], key=lambda name: name.rpartition("/")[0])
    outboxes = [name for name in shown if name.endswith("outbox.json")]
    if outboxes and all(name.replace("outbox.json", "actor.json") in names for name in outboxes):
        profile = ("actor.json", "likes.json", "bookmarks.json")
        shown = [name for name in shown if not name.endswith(profile) and "media_attachments/" not in name]
    shapes = {name[:-4] for name in shown if name.lower().endswith(".shp")}
    shown = [name for name in shown if not (name.lower().endswith(".dbf") and name[:-4] in shapes)]
    return sorted(shown, key=lambda name: (name.replace("users_", "data_"), not is_companion(name)))
