"""Counts, long texts and repeated names, as they are shown to people."""

from collections.abc import Iterator
from itertools import count


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "tweet"), counted(1200, "tweet")
    ('1 tweet', '1,200 tweets')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, longest: int) -> str:
    """
    >>> shortened("Fireworks", 9), shortened("Fireworks", 5)
    ('Fireworks', 'Fire…')
    """
    return text if len(text) <= longest else text[: longest - 1] + "…"


def numbered(name: str, form: str = "{}_{}") -> Iterator[str]:
    """`name` and then its numbered forms without end, for taking the first that is free.

    >>> next(name for name in numbered("map") if name not in ("map", "map_2"))
    'map_3'
    """
    yield name
    for number in count(2):
        yield form.format(name, number)
