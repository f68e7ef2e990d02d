"""LCWC's network score: the share of an author's friends who are in the region."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import distinct, is_first, ranges, starts_of
from ..errors import TweetAtlasError
from ..progress import Progress
from ..text.words import Kind, split_words
from ..tweets import Tweets, as_texts
from .corpus import Corpus, number_accounts
from .sorting import hashes

Column = Sequence[str] | np.ndarray

# Exports list accounts as ann bob, ann|bob or ['ann', 'bob'].
_ACCOUNTS = re.compile(r"""[^\s,;|'"\[\]]+""").findall


@dataclass(frozen=True)
class Network:
    """What is known of the authors beyond their tweets. All of it is optional.

    mentions: for each tweet, the accounts that it mentions, as a list in text. Where it is not given,
        or empty throughout, mentions are read from the text.
    reply_to: for each tweet, the account that it answers.
    users: two columns, an account and the name of its region.
    friends: two columns, an account and one of its friends.
    """

    mentions: Column | None = None
    reply_to: Column | None = None
    users: tuple[Column, Column] = ((), ())
    friends: tuple[Column, Column] = ((), ())


def network_scores(
    tweets: Tweets, corpus: Corpus, network: Network, max_friends: int, progress: Progress
) -> np.ndarray:
    """The score of each tweet of the corpus: that of its author, for its region."""
    remedy = 'or choose the scheme "LCWC without network" or "Recommended".'
    if tweets.user is None or not corpus.authors:
        raise TweetAtlasError(
            f"LCWC's network score needs the tweets' authors. Choose a USER_FIELD, {remedy}"
        )
    writer, addressed = _interactions(tweets, corpus, network, progress.part(0, 0.4))
    progress.report(0.4)
    columns = [corpus.authors, writer, addressed, *network.friends, network.users[0]]
    codes, accounts = number_accounts(np.concatenate([as_texts(c) for c in columns]), progress.part(0.4, 0.7))
    _, writer, addressed, follower, followed, user = np.split(
        codes, np.cumsum([len(c) for c in columns[:-1]])
    )
    progress.report(0.7)
    author, friend = _choose_friends(
        np.concatenate([writer, follower]),
        np.concatenate([addressed, followed]),
        len(writer),
        accounts,
        max_friends,
    )
    # Authors were numbered first, so their numbers are those of the corpus.
    friends = np.bincount(author, minlength=len(accounts))
    if not friends[corpus.author[corpus.author >= 0]].any():
        raise TweetAtlasError(
            "LCWC's network score needs friends, but no author mentions or answers anyone. "
            f"Give a FRIENDS table that names the authors, {remedy}"
        )
    progress.report(0.9)
    home = _homes(corpus, len(accounts), user, as_texts(network.users[1]), progress)
    known = home[friend] >= 0
    if not known.any():
        raise TweetAtlasError(
            "LCWC's network score would be 0 throughout: no author's friend has tweeted in a region or is "
            f"placed in one by USERS. Give a USERS table with the friends' names and regions, {remedy}"
        )
    regions = len(corpus.regions)
    ties = np.sort(author[known].astype(np.int64) * regions + home[friend[known]])
    asked = corpus.author.astype(np.int64) * regions + corpus.region
    in_region = np.searchsorted(ties, asked, "right") - np.searchsorted(ties, asked)
    present = distinct(corpus.author[corpus.author >= 0])
    progress.info(
        f"{np.count_nonzero(friends[present] == 0):,} of {len(present):,} authors have no friends, "
        f"and score 0. {known.mean():.0%} of the friends are known to be in one of the regions."
    )
    return in_region / np.maximum(friends[corpus.author], 1)


def _interactions(
    tweets: Tweets, corpus: Corpus, network: Network, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Who mentioned or answered whom, once for each time. Tweets in no region count too."""
    writers, addressed = [], []
    user, text = as_texts(tweets.user), as_texts(tweets.text)
    mentions = as_texts(() if network.mentions is None else network.mentions)
    if any(mentions):
        for rows in progress.chunks(len(mentions)):
            names = list(map(_ACCOUNTS, mentions[rows]))
            writers.append(np.repeat(user[rows], list(map(len, names))))
            addressed.append(np.array([name for cell in names for name in cell], object))
    else:
        others = np.flatnonzero(corpus.regions.of_tweet < 0)
        for among, words in ((corpus.rows, corpus.words), (others, split_words(text[others], progress))):
            named = words.only(Kind.MENTION)
            writers.append(user[among[named.text_of_token]])
            addressed.append(np.array(words.spellings, object)[named.tokens])
    if network.reply_to is not None:
        writers.append(user)
        addressed.append(as_texts(network.reply_to))
    return np.concatenate(writers), np.concatenate(addressed)


def _choose_friends(
    author: np.ndarray, friend: np.ndarray, interactions: int, accounts: list[str], limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `limit` distinct friends for each author. Those of the first `interactions` pairs lead."""
    keys = author.astype(np.int64) * len(accounts) + friend
    valid = (author >= 0) & (friend >= 0) & (author != friend)
    pairs, contacts = distinct(keys[valid]), np.sort(keys[:interactions][valid[:interactions]])
    times = np.searchsorted(contacts, pairs, "right") - np.searchsorted(contacts, pairs)
    author, friend = np.divmod(pairs, max(len(accounts), 1))
    order = np.lexsort((hashes(accounts)[friend], -times, author))
    counts = np.bincount(author)
    chosen = order[ranges(starts_of(counts)[:-1], np.minimum(counts, limit))]
    return author[chosen], friend[chosen]


def _homes(
    corpus: Corpus, accounts: int, user: np.ndarray, region_names: np.ndarray, progress: Progress
) -> np.ndarray:
    """Each account's region: that in USERS, else that of most of its tweets. -1 for elsewhere or unknown."""
    home = np.full(accounts, -1, np.int32)
    _vote(home, corpus.author, corpus.region)
    stated = (user >= 0) & np.fromiter(map(bool, map(str.strip, region_names)), bool, len(user))
    region = corpus.regions.number(region_names[stated])
    if len(region) and (region < 0).all():
        progress.warn(
            f'No region in USERS (such as "{region_names[stated][0]}") is one of the tweets\' regions '
            f'(such as "{corpus.regions.names[0]}"), so the table was not used.'
        )
    else:
        _vote(home, user[stated], region)
    return home


def _vote(home: np.ndarray, account: np.ndarray, region: np.ndarray) -> None:
    """Set each account's home to its most frequent region; of equals, the first by name."""
    span = int(region.max(initial=0)) + 2
    votes = np.sort((account.astype(np.int64) * span + region + 1)[account >= 0])
    starts = np.flatnonzero(is_first(votes))
    account, region = np.divmod(votes[starts], span)
    order = np.lexsort((-np.diff(starts, append=len(votes)), account))
    winners = order[is_first(account[order])]
    home[account[winners]] = region[winners] - 1
