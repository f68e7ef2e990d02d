"""What an import leaves out or doubts, counted as it reads and told when it ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..progress import Progress
from .records.batches import Batch, Skipped
from .result import SKIPPED_FIELDS, Counts
from .settings import CHOSEN_ROLES
from .spool import Spool


class Notes:
    def __init__(self, skipped: Spool, progress: Progress) -> None:
        self.skipped, self._progress = skipped, progress
        self._reasons: Counter[str] = Counter()
        self._first_skipped: Skipped | None = None
        self._doubts: dict[str, tuple[int, str]] = {}
        self._refused: dict[str, tuple[bool, str]] = {}

    @property
    def skipped_count(self) -> int:
        return self._reasons.total()

    def skip(self, skipped: Sequence[Skipped]) -> None:
        if skipped:
            self._first_skipped = self._first_skipped or skipped[0]
            self._reasons.update(item.reason for item in skipped)
            self.skipped.add(
                {name: [str(getattr(item, name) or "") for item in skipped] for name in SKIPPED_FIELDS}
            )

    def doubt(self, message: str, cells: list[str]) -> None:
        """Count cells for a warning, which has room for their number and an example."""
        if cells:
            number, example = self._doubts.get(message, (0, cells[0][:60]))
            self._doubts[message] = number + len(cells), example

    def refuse(self, batch: Batch, reason: str) -> None:
        """The batch's whole table holds no tweets. `reason` goes on from its name."""
        self._refused[batch.table] = bool(batch.sheet), reason

    def is_refused(self, batch: Batch) -> bool:
        return batch.table in self._refused

    def leave_out_refused(self) -> None:
        """Once other tables have given tweets, a refusal needs no remedy."""
        for table, (is_sheet, reason) in self._refused.items():
            cause = reason.partition(". ")[0]
            if is_sheet:
                self._progress.info(f"{table} {cause}, and is left out.")
            else:
                self.skip([Skipped(table, None, f"it {cause}")])

    def report(self, roles_seen: list[dict[str, str]], counts: Counts) -> None:
        progress = self._progress
        lists = (
            ", ".join(f"{role} = {roles[role]}" for role in CHOSEN_ROLES if role in roles)
            for roles in roles_seen
        )
        for listed in list(dict.fromkeys(lists))[:5]:
            progress.info(f"Columns: {listed}")
        for message, (number, example) in self._doubts.items():
            progress.warn(message.format(number, example))
        for role, need in (("text", "Ranking by place needs it"), ("time", "Finding events needs one")):
            if not any(role in roles for roles in roles_seen):
                progress.warn(
                    f"No {role} column was found. {need}; if there is one, set {role.upper()}_COLUMN."
                )
        if not counts.exact + counts.place:
            progress.warn(
                "No tweet has a position, so the map stays empty. If the file has coordinates, set "
                "LON_COLUMN and LAT_COLUMN, or POINT_COLUMN."
            )
        if counts.skipped:
            commonest = "; ".join(f"{reason} ({number:,})" for reason, number in self._reasons.most_common(3))
            progress.warn(f"{counts.skipped:,} skipped, and listed in SKIPPED: {commonest}.")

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
