"""What is hidden in published text: accounts, addresses and other personal details, and pieces of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import chain, islice

from ..progress import SILENT, Progress
from ..tweets import Tweets
from .whereabouts import ADDRESS, PLACE, public_places, without_whereabouts

ACCOUNT, LINK, NUMBER = "@…", "[link]", "[number]"
STAND_INS = frozenset((ACCOUNT, LINK, NUMBER, ADDRESS, PLACE))

Mask = Callable[[str], str]

# An account called "summer" or "Mets" must not blank out a word that this many other authors use.
_AUTHORS_OF_COMMON_WORD = 5
_SHORTEST_NAME, _SHORTEST_NUMERIC_NAME = 3, 5

# Any link can lead to the tweet or to its author, shortened ones above all.
_LINKS = re.compile(
    r"(?:https?://|(?<![a-z0-9])www\.)\S*"
    r"|(?<![a-z0-9@.-])(?:[a-z0-9-]+\.)+(?:[a-z]{2,}/\S*|(?:com|net|org|social)\b)",
    re.IGNORECASE,
)
_ACCOUNTS = re.compile(
    r"(?<![a-zA-Z0-9_À-ɏ.+-])[a-zA-Z0-9_À-ɏ.+-]+@[\w-]+(?:\.[\w-]+)+"
    r"|[@＠][\u200b-\u200f]?(?:[a-zA-Z0-9_À-ɏ]+(?:[.@-][a-zA-Z0-9_]+)*|\w+)"
)
# People give their names on other services as "IG: ann" or "snapchat ann_22".
_OTHER_ACCOUNTS = re.compile(
    r"\b((?:ig|insta|instagram|snap|snapchat|kik|tiktok|telegram|skype|venmo|cashapp)"
    r"(?: ?: ?| (?=[a-z.]+[\d_])))[$a-z_][\w.]*\w(?![\w:'’])",
    re.IGNORECASE,
)
# Feeds put the name of the account that they copy before its text, without the "@".
_RELAYED_ACCOUNTS = re.compile(
    r"(?:(?<=\bRT )|^(?=\w*[a-zA-Z]{3})(?=\w*(?:[\d_]|[a-z][A-Z])))\w{3,20}(?=: )", re.ASCII
)
# Some apps write them into the text or the profile: in degrees, with minutes, as a plus code or three words.
_COORDINATES = re.compile(
    r"(?<![\d.])-?\d{1,3}\.\d{3}, ?-?\d{1,3}\.\d{3}(?![\d.])"
    r"|\b[2-9CFGHJMPQRVWX]{4,8}\+[2-9CFGHJMPQRVWX]{2,3}\b|///\w+\.\w+\.\w+"
    r"|-?(?<!\d)\d{1,3}(?:[.,]\d{4,}|[°º] ?\d{1,2}(?:[.,]\d+['′’]?|['′’] ?\d{1,2}(?:[.,]\d+)?[\"″”]?))"
)
# A tweet's id leads to its position too.
_NUMBERS = re.compile(rf"{_COORDINATES.pattern}|\d{{15,}}")
# Telephone numbers: ten digits or more in one run or after a country code, or grouped as in many countries.
_TELEPHONES = (
    r"(?<!\d)(?:\+(?:\d[ ().-]{0,2}){9,14}\d|\d{10,14}|\(?\d{3}[ ).-]{1,2}\d{3}[ .-]\d{4}"
    r"|0\d{1,3}-\d{2,4}-\d{4}(?<!\b\d\d-\d\d-\d{4})|\(\d\d\) ?\d{4,5}[ -]?\d{4}|0[1-9](?:[ .]\d\d){4}"
    r"|(?<!\d-)0[1-9]\d{0,3}[ -]\d{3,4} ?\d{3,4})(?![\d:])"
)
_PRIVATE_NUMBERS = re.compile(f"{_TELEPHONES}|{_NUMBERS.pattern}")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_words = re.compile(r"\w+").findall
_is_handle = re.compile(r"[\d_]").search


def plain(text: str) -> str:
    """One line, without the control characters that break a file or turn the text around it."""
    return " ".join(_CONTROLS.sub(" ", text).split())


def without_accounts(text: str) -> str:
    text = _ACCOUNTS.sub(ACCOUNT, _LINKS.sub(LINK, plain(text)))
    return _OTHER_ACCOUNTS.sub(rf"\1{ACCOUNT}", _RELAYED_ACCOUNTS.sub(ACCOUNT, text))


def region_name(text: str) -> str:
    """A region keeps its name even if an account has the same, or if it is a long code."""
    return _COORDINATES.sub(NUMBER, without_accounts(text))


def make_mask(
    tweets: Tweets, texts: Collection[str], progress: Progress = SILENT, name_authors: bool = False
) -> Mask:
    """A function that masks any of `texts`. `tweets`, the whole collection, tell what is common or public.

    It always takes out coordinates, tweet ids, street addresses and check-ins at private places. Unless
    `name_authors`, it also takes out mentions, authors' bare names, links and telephone numbers.
    """
    public = public_places(tweets, texts, progress.part(0, 0.5))
    if name_authors:
        return lambda text: _NUMBERS.sub(NUMBER, without_whereabouts(plain(text), public))
    names = sorted(_names_in(tweets, texts, progress.part(0.5, 1)), key=lambda name: (-len(name), name))
    bare_names = re.compile(rf"#?(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)

    def mask(text: str) -> str:
        text = without_accounts(without_whereabouts(plain(text), public))
        return _PRIVATE_NUMBERS.sub(NUMBER, bare_names.sub(ACCOUNT, text) if names else text)

    return mask


def _names_in(tweets: Tweets, texts: Iterable[str], progress: Progress) -> set[str]:
    if tweets.user is None:
        return set()
    written = {word for text in texts for word in _words(without_accounts(text).lower())}
    names = {
        name
        for name in (user.strip().lstrip("@").lower() for user in set(tweets.user))
        if len(name) >= (_SHORTEST_NUMERIC_NAME if name.isdigit() else _SHORTEST_NAME)
        and written.issuperset(_words(name) or [""])
    }
    return names - _common_words({name for name in names if not _is_handle(name)}, tweets, progress)


def _common_words(words: set[str], tweets: Tweets, progress: Progress) -> set[str]:
    if tweets.text is None or tweets.user is None:
        return set()
    doubtful = set(words)
    users: defaultdict[str, set[str]] = defaultdict(set)
    for rows in progress.chunks(len(tweets)):
        if not doubtful:
            break
        for text, user in zip(tweets.text[rows], tweets.user[rows], strict=True):
            if doubtful.isdisjoint(_words(text.lower())):
                continue
            for word in doubtful.intersection(_words(without_accounts(text).lower())):
                users[word].add(user)
                if len(users[word]) > _AUTHORS_OF_COMMON_WORD:
                    doubtful.remove(word)
    return words - doubtful


_MOST_USES = 10
_word_pieces = re.compile(r"[^\W_]+").findall


class Fragments:
    """The words of `terms` that never stand in the open in `texts`, which the terms were drawn from."""

    def __init__(self, terms: Iterable[str], texts: Iterable[str]) -> None:
        lowered = {text: text.lower() for text in sorted(set(texts))}
        self._uses: dict[str, list[str]] = {}
        for word in set(_word_pieces(" ".join(terms).lower())):
            uses = (text for text, lower in lowered.items() if word in lower and _uses(lower, word))
            first = list(islice(uses, _MOST_USES))
            if not (word.isalpha() and any(_stands_in_the_open(text, word) for text in chain(first, uses))):
                self._uses[word] = first

    def texts(self) -> Iterable[str]:
        """Those that `screen` will mask."""
        return chain.from_iterable(self._uses.values())

    def screen(self, mask: Mask) -> Mask:
        """A mask for terms. It also drops, up to the commas, what has a word that `mask` always hides."""
        hidden = {
            word
            for word, texts in self._uses.items()
            if texts and not any(_uses(mask(text).lower(), word) for text in texts)
        }
        return lambda terms: ", ".join(
            term for term in mask(terms).split(", ") if hidden.isdisjoint(_word_pieces(term.lower()))
        )


def _stands_in_the_open(text: str, word: str) -> bool:
    """Between spaces, and in no address or check-in."""
    spellings = {word, f"#{word}"}
    return not (
        spellings.isdisjoint(text.lower().split())
        or spellings.isdisjoint(without_whereabouts(plain(text)).lower().split())
    )


def _uses(text: str, word: str) -> bool:
    """A mention does not count, since no keyword is drawn from one."""
    return word in text and bool(re.search(rf"(?<![a-z0-9@＠]){word}(?![a-z0-9])", text))
