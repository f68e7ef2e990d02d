"""JSON objects from a stream: one to a line, in an array, or after a script's `name =`."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from ...errors import TweetAtlasError
from ..containers import LONGEST_LINE, UnreadableFile, too_long
from .batches import Skipped

DEEPEST = 100
_USUAL_RECORD, _LONGER_THAN_A_TWEET = 10_000, 50_000

_START = re.compile(
    r"""\s*(?:(?://|#|```).*\s*)?(?:[\w. ]{1,80}[=(]\s*)?"""
    r"""(?=[\[\s]*(?:\{\s*["'}]|\{\s*u'|"\{\\"|\]\s*$|\[{9}))"""
)
_OBJECT_LINE = re.compile(r'^(?:\d+\t)?\{".*\}$', re.MULTILINE)
_ID_BEFORE = re.compile(r"^\d+\t")
_BETWEEN = re.compile(r"[\s,;\[\])\x1e]*")
_OPENS_LIST = re.compile(
    r'\{.{0,4000}?"(?:features|tweets|statuses|results|data|items|records|messages|posts|feed|photo|orderedItems)"\s*:\s*\[',
    re.DOTALL,
)
_PRINTED = re.compile(r"""[b\[]"|.{0,3}'""").match
# Python 2 printed an L after large numbers.
_LONG_MARK = re.compile(r"(?<=\d{9})L(?=[,}\]])")
_decode = json.JSONDecoder(strict=False).raw_decode


def is_json(head: str) -> bool:
    """Also where the first lines are a log or the end of a cut record."""
    return bool(_START.match(head)) or 2 * sum(map(len, _OBJECT_LINE.findall(head))) > len(head)


def too_deep(name: str, line: int) -> TweetAtlasError:
    return TweetAtlasError(
        f"Line {line:,} of {name} nests more than {DEEPEST} levels deep, which is the limit and which no "
        "tweet does. Remove that record."
    )


def read_objects(name: str, pieces: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]] | Skipped]:
    """Each object with its line. After a broken one, reading goes on at the next that starts a line."""
    text = _Window(name, pieces)
    text.grow()
    if start := _START.match(text.held):
        text.move(start.end())
    while text.skip_to_value():
        if len(text.held) - text.at < _USUAL_RECORD:
            text.grow()
        line, first = text.line, text.at
        try:
            value, end = _decode(text.held, first)
        except RecursionError:
            raise too_deep(name, line) from None
        except ValueError as error:
            if not (_wants_more(error, len(text.held)) and text.grow()):
                yield _salvage(name, text)
            continue
        if isinstance(value, str):
            # Scripts often encode the API's JSON a second time.
            value = parse_literal(value)
        if isinstance(value, dict):
            text.move(end)
            yield line, value
        else:
            yield _salvage(name, text)
    if text.failure:
        raise text.failure


def parse_literal(text: str) -> Any:
    """JSON, or the same as Python prints it. None if it is neither."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        try:
            is_printed = len(text) < 1_000_000 and _PRINTED(text)
            return ast.literal_eval(_LONG_MARK.sub("", text)) if is_printed else None
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None


def _wants_more(error: ValueError, length: int) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos > length - 16
    )


def _salvage(name: str, text: _Window) -> tuple[int, dict[str, Any]] | Skipped:
    line, indent = text.line, text.indent()
    content = text.take_line()
    if content.strip() in ("{", "["):
        text.skip_to_line(indent + "{")
    elif isinstance(value := parse_literal(_ID_BEFORE.sub("", content).strip().rstrip(",")), dict):
        return line, value
    if not content.startswith("{"):
        return Skipped(name, line, "not a JSON object", content)
    reason = "broken JSON" if text.skip_to_value() else "the last record is cut off or broken"
    if len(content) > _LONGER_THAN_A_TWEET:
        reason += f"; the rest of the line, {len(content):,} characters, is left out with it"
    return Skipped(name, line, reason, content)


class _Window:
    """The text from `at` on, which is on line `line`."""

    def __init__(self, name: str, pieces: Iterator[str]) -> None:
        self.held, self.at, self.line = "", 0, 1
        self.failure: UnreadableFile | None = None
        self._name, self._pieces = name, pieces

    def move(self, to: int) -> None:
        # Finding is many times faster than counting, and most records have no line end inside.
        if self.held.find("\n", self.at, to) >= 0:
            self.line += self.held.count("\n", self.at, to)
        self.at = to

    def grow(self) -> bool:
        """Double what is held. False at the end of the file."""
        size = len(self.held) - self.at
        if size >= LONGEST_LINE:
            wrapper = _OPENS_LIST.match(self.held, self.at)
            if wrapper is None:
                raise too_long(self._name, self.line)
            self.move(wrapper.end())
            return True
        more, wanted = [], min(size, LONGEST_LINE - size)
        try:
            for piece in self._pieces:
                more.append(piece)
                wanted -= len(piece)
                if wanted < 0:
                    break
        except UnreadableFile as failure:
            self.failure = failure
        # What stands just before is kept, for `indent`.
        kept = max(self.at - 64, 0)
        self.held, self.at = "".join([self.held[kept:], *more]), self.at - kept
        return bool(more)

    def skip_to_value(self) -> bool:
        while between := _BETWEEN.match(self.held, self.at):
            if len(marks := between[0]) > DEEPEST and marks.count("[") - marks.count("]") > DEEPEST:
                raise too_deep(self._name, self.line)
            self.move(between.end())
            if self.at < len(self.held):
                return True
            if not self.grow():
                break
        return False

    def indent(self) -> str:
        before = self.held[max(self.at - 64, 0) : self.at].rpartition("\n")[2]
        return before[: len(before) - len(before.lstrip())]

    def take_line(self) -> str:
        while (end := self.held.find("\n", self.at)) < 0 and self.grow():
            continue
        content = self.held[self.at : end] if end >= 0 else self.held[self.at :]
        self.move(self.at + len(content))
        return content

    def skip_to_line(self, start: str) -> None:
        while (found := self.held.find("\n" + start, self.at)) < 0:
            self.move(max(self.at, len(self.held) - len(start) - 1))
            if not self.grow():
                found = len(self.held)
                break
        self.move(found)
