"""The event of each tweet as people keep it: in a field, or in a table of tweet ids."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..reports.measures import check_event_count
from ..tweets import as_texts, number_names

_NO_EVENT = frozenset(
    ("", "-", "-1", "na", "n/a", "#n/a", "nan", "none", "null", "false", "noise", "no event", "not event")
)
_EVENT_COLUMNS = ("event", "label", "tag", "class", "truth", "name")
# From here on, a real number no longer holds every digit of a whole one.
_LARGEST_EXACT = 2**53


def clean_tags(values: Sequence[Any] | np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """Tags as text, with "" for the words that tables use for no event, such as NA, noise and -1.

    0 is such a word where it is commoner than all of those; otherwise it numbers an event.
    """
    codes, names = number_names(_exact_texts(values, progress.part(0, 0.5)), progress.part(0.5, 1))
    check_event_count(len(names))
    tags = np.array([*names, ""], object)
    sizes = np.bincount(codes % len(tags), minlength=len(tags))
    blank = np.array([tag.casefold().replace("_", " ") in _NO_EVENT for tag in tags])
    blank |= (tags == "0") & (sizes > sizes[blank].sum())
    if "0" in tags[~blank]:
        progress.warn('The tag 0 is read as the number of an event. If it means "no event", empty it.')
    if words := sorted(tags[blank & (tags != "")]):
        progress.info(f"Read as untagged: {', '.join(words)}.")
    return np.where(blank, "", tags)[codes]


def join_tags(
    tweet_ids: Sequence[Any] | np.ndarray,
    table: Mapping[str, Sequence[Any] | np.ndarray],
    id_column: str | None = None,
    event_column: str | None = None,
    progress: Progress = SILENT,
) -> np.ndarray:
    """Each tweet's tag from a table of ids, which are compared as exact text. Unmatched ids are counted.

    Left out, the id column is the one that matches most tweets, and the event column is told by its name.

    >>> join_tags(["7", "8", "09"], {"status": [8, 9], "event": ["gig", "gig"]}).tolist()
    ['', 'gig', '']
    """
    codes, ids = number_names(_exact_texts(tweet_ids, progress.part(0, 0.3)), progress.part(0.3, 0.5))
    position: dict[str, int] = {}
    for rows in progress.part(0.5, 0.6).chunks(len(ids)):
        position.update(zip(ids[rows], range(rows.start, rows.stop), strict=True))
    step = progress.part(0.6, 0.6)
    columns = {name: _exact_texts(values, step) for name, values in table.items()}
    found = {
        name: np.array([position.get(text, -1) for text in columns[name]], np.int64)
        for name in ([id_column] if id_column else [name for name in columns if name != event_column])
    }
    id_column = max(found, key=lambda name: len(set(found[name].tolist()) - {-1}), default="")
    if not id_column or not (found[id_column] >= 0).any():
        raise TweetAtlasError(
            "No id in TRUTH_TABLE is the id of a tweet. Check ID_FIELD and TRUTH_ID_FIELD. Long ids must be "
            "kept as text: a spreadsheet or a field of real numbers rounds them."
        )
    event_column = event_column or _event_column([name for name in columns if name != id_column])
    progress.info(f"Truth table: id = {id_column}, event = {event_column}")
    tags = np.full(len(ids) + 1, "", object)
    for tweet, tag in zip(found[id_column].tolist(), columns[event_column], strict=True):
        if tweet < 0 or not tag:
            continue
        if tags[tweet] and tags[tweet].casefold() != tag.casefold():
            raise TweetAtlasError(
                f'TRUTH_TABLE tags the tweet {ids[tweet]} as both "{tags[tweet]}" and "{tag}". Keep one.'
            )
        tags[tweet] = tag
    filled = (columns[id_column] != "") | (columns[event_column] != "")
    if unmatched := np.count_nonzero(filled & (found[id_column] < 0)):
        progress.warn(
            f"{unmatched:,} of the {filled.sum():,} ids in the truth table match no tweet, and are left "
            "out of the scores."
        )
    return tags[codes]


def found_ids(values: Sequence[Any] | np.ndarray, field: str, progress: Progress = SILENT) -> np.ndarray:
    """A field of cluster numbers as event ids, with 0 for none.

    NULL and negative numbers mean none. So does 0, unless there are negative numbers to say so: then the
    clusters are numbered from 0, as scikit-learn does, and each id is one higher.
    """
    codes, names = number_names(_exact_texts(values, progress.part(0, 0.5)), progress.part(0.5, 1))
    try:
        numbers = np.array([int(name) for name in names], np.int64)
    except (ValueError, OverflowError):
        raise TweetAtlasError(
            f'The field "{field}" does not hold whole numbers. Name one of cluster numbers in EVENT_FIELD.'
        ) from None
    if 0 in numbers and numbers.min() < 0:
        progress.warn(f'The clusters in "{field}" are numbered from 0, and are listed here one higher.')
        numbers += 1
    return np.append(numbers.clip(0), 0)[codes]


def _event_column(names: list[str]) -> str:
    by_word = ([name for name in names if word in name.casefold()] for word in _EVENT_COLUMNS)
    likely = next(filter(None, by_word), [name for name in names if name != "fid"])
    if len(likely) != 1:
        raise TweetAtlasError(
            f"Name the field of TRUTH_TABLE that holds the event in TRUTH_EVENT_FIELD. Besides the id, it "
            f"has: {', '.join(names) or 'none'}."
        )
    return likely[0]


def _exact_texts(values: Sequence[Any] | np.ndarray, progress: Progress) -> np.ndarray:
    """12.0 becomes "12", but a number that may have been rounded keeps a form that no id has."""
    texts = np.empty(len(values), object)
    for rows in progress.chunks(len(values)):
        whole = [
            int(value)
            if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT
            else value
            for value in values[rows]
        ]
        texts[rows] = [text.strip() for text in as_texts(whole)]
    return texts
