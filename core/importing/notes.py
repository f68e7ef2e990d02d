"""What an import took from where, left out or doubts: gathered as it reads, and told when it ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..progress import Progress
from .records.batches import Batch, Skipped
from .result import SKIPPED_FIELDS, BatchFile, Counts

ROLE_LABELS = {
    "text": "Text", "time": "Time", "year": "Year", "month": "Month", "day": "Day", "clock": "Clock",
    "half": "AM or PM", "user": "Author", "id": "Tweet id", "point": "Position", "lon": "Longitude",
    "lat": "Latitude", "place_lon": "Place longitude", "place_lat": "Place latitude", "box": "Place",
    "profile": "Profile location", "lon_sign": "East or west", "lat_sign": "North or south",
}  # fmt: skip
_NEEDS = {
    "text": "Ranking by place needs it",
    "time": "Finding events needs one",
    "user": "Without one, a single account can pass for a crowd",
}
_MOST_ORIGINS = 3


@dataclass(frozen=True)
class ImportReport:
    """`taken` has a role, the column that it came from and what settled that. `doubts` are worth a look."""

    taken: list[tuple[str, str, str]]
    doubts: list[str]

    def table(self) -> str:
        rows = [("Taken as", "From", "By"), *self.taken]
        widths = [max(len(row[at]) for row in rows) for at in (0, 1)]
        return "\n".join(
            f"{role:{widths[0]}}  {origin:{widths[1]}}  {reason}" for role, origin, reason in rows
        )


class Notes:
    def __init__(self, skipped: BatchFile, progress: Progress) -> None:
        self.skipped, self.progress = skipped, progress
        self.skipped_count = 0
        self._reasons: Counter[str] = Counter()
        self._first_skipped: Skipped | None = None
        # Each message with its count and first example.
        self._warnings: dict[str, tuple[int, str]] = {}
        self._questions: set[str] = set()
        self._refused: dict[str, tuple[bool, str]] = {}

    def skip(self, skipped: Sequence[Skipped]) -> None:
        if skipped:
            self._first_skipped = self._first_skipped or skipped[0]
            self._reasons.update(item.reason for item in skipped)
            self.skipped_count += len(skipped)
            self.skipped.add(
                {name: [str(getattr(item, name) or "") for item in skipped] for name in SKIPPED_FIELDS}
            )

    def count(self, message: str, cases: Sequence[object] | np.ndarray, asks: bool = False) -> None:
        """Add to a warning that has `{:,}` for the number of its cases, and may have `{}` for the first."""
        if len(cases):
            before, example = self._warnings.get(message, (0, str(cases[0])[:60]))
            self._warnings[message] = before + len(cases), example
            self._questions.update([message] * asks)

    def warn(self, message: str) -> None:
        self.count(message, [""])

    def ask(self, message: str) -> None:
        """A doubt that only the user can settle."""
        self.count(message, [""], asks=True)

    def refuse(self, batch: Batch, reason: str) -> None:
        """The batch's whole table holds no tweets. `reason` goes on from its name."""
        self._refused[batch.table] = bool(batch.sheet), reason

    def is_refused(self, batch: Batch) -> bool:
        return batch.table in self._refused

    def leave_out_refused(self) -> None:
        """Once other tables have given tweets, a refusal needs no remedy."""
        for table, (is_sheet, reason) in self._refused.items():
            cause = reason.partition(". ")[0]
            if is_sheet and cause:
                self.progress.info(f"{table} {cause}, and is left out.")
            elif cause:
                self.skip([Skipped(table, None, f"it {cause}")])
            self._refused[table] = is_sheet, ""

    def report(self, origins: dict[str, dict[str, str]], counts: Counts) -> ImportReport:
        """`origins` has, for each role, its columns with what settled them."""
        said = {
            message: message.replace("{:,}", f"{number:,}", 1).replace("{}", example, 1)
            for message, (number, example) in self._warnings.items()
        }
        taken = [
            (label, origin, reason)
            for role, label in ROLE_LABELS.items()
            for origin, reason in list(origins.get(role, {}).items())[:_MOST_ORIGINS]
        ]
        report = ImportReport(taken, [text for message, text in said.items() if message in self._questions])
        warnings = [text for message, text in said.items() if message not in self._questions]
        warnings += [
            f"No {ROLE_LABELS[role].lower()} column was found. {need}; if there is one, "
            f"set {role.upper()}_COLUMN."
            for role, need in _NEEDS.items()
            if not origins.keys() & {role, "day" * (role == "time")}
            and f"{role.upper()}_COLUMN" not in "".join(report.doubts)
        ]
        if not counts.exact + counts.place:
            warnings.append(
                "No tweet has a position. Locate tweets can place them by the places that they name. "
                "If the file does have coordinates, set LON_COLUMN and LAT_COLUMN, or POINT_COLUMN."
            )
        if self._reasons:
            commonest = "; ".join(f"{reason} ({number:,})" for reason, number in self._reasons.most_common(3))
            warnings.append(f"{self._reasons.total():,} skipped, and listed in SKIPPED: {commonest}.")
        for warning in report.doubts + warnings:
            self.progress.warn(warning)
        self.progress.info(report.table())
        return report

    def why_nothing(self, name: str) -> str:
        if self._refused:
            table, (_, reason) = next(iter(self._refused.items()))
            return f"No tweets were found: {table} {reason}."
        first = self._first_skipped
        if first is None:
            return f"No tweets were found: {name} is empty, or has only a header. Export it again."
        if first.line is None:
            remedy = "" if "ENCODING" in first.reason else " Fetch it again, or save it as CSV."
            return f"No tweets were found in {first.file}: {first.reason}.{remedy}"
        return (
            f"No tweets were found in {name}: all {self._reasons.total():,} records were skipped. Line "
            f"{first.line:,} of {first.file} is the first: {first.reason}. "
            "Choose a file with the tweets themselves."
        )
