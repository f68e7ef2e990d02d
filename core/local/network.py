"""Where authors live, and LCWC's network score: the share of an author's friends who are in the region."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import distinct, is_first, pack_pairs, ranges, starts_of, unpack_pairs
from ..errors import TweetAtlasError
from ..hashing import hash_texts
from ..progress import Progress
from ..text.words import Kind, split_words
from ..tweets import Tweets, as_texts
from .corpus import Corpus, number_accounts
from .settings import RECENT_TWEETS
from .sorting import rank_within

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


@dataclass(frozen=True)
class Homes:
    """`region[i]` is the home of `accounts[i]`, -1 for elsewhere. The corpus's come first."""

    accounts: list[str]
    region: np.ndarray


def find_homes(corpus: Corpus, network: Network, progress: Progress) -> Homes:
    """Each account's region is that in USERS, else that of most of its tweets."""
    users, region_names = map(as_texts, network.users)
    codes, accounts = number_accounts(np.concatenate([as_texts(corpus.accounts), users]), progress)
    user, home = codes[len(corpus.accounts) :], np.full(len(accounts), -1, np.int32)
    _vote(home, corpus.account, corpus.region)
    stated = (user >= 0) & np.fromiter(map(bool, map(str.strip, region_names)), bool, len(user))
    region = corpus.regions.number(region_names[stated])
    if len(region) and (region < 0).all():
        progress.warn(
            f'No region in USERS (such as "{region_names[stated][0]}") is one of the tweets\' regions '
            f'(such as "{corpus.regions.names[0]}"), so the table was not used.'
        )
    else:
        _vote(home, user[stated], region)
    return Homes(accounts, home)


def network_scores(
    tweets: Tweets, corpus: Corpus, network: Network, homes: Homes, max_friends: int, progress: Progress
) -> np.ndarray:
    """Equation 4 for each tweet of the corpus: the score of its author, for its region."""
    remedy = 'or choose the scheme "LCWC without network" or "Recommended".'
    if tweets.user is None or not corpus.accounts:
        raise TweetAtlasError(
            f"LCWC's network score needs the tweets' authors. Choose a USER_FIELD, {remedy}"
        )
    row, addressed = _interactions(tweets, corpus, network, progress.part(0, 0.3))
    is_recent = _is_recent(tweets, progress.part(0.3, 0.4))[row]
    columns = [homes.accounts, tweets.user[row[is_recent]], addressed[is_recent], *network.friends]
    codes, accounts = number_accounts(np.concatenate([as_texts(c) for c in columns]), progress.part(0.4, 0.7))
    _, writer, addressed, follower, followed = np.split(codes, np.cumsum([len(c) for c in columns[:-1]]))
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
    present = distinct(corpus.account[corpus.account >= 0])
    if not friends[present].any():
        raise TweetAtlasError(
            "LCWC's network score needs friends, but no author mentions or answers anyone. "
            f"Give a FRIENDS table that names the authors, {remedy}"
        )
    progress.report(0.9)
    home = np.pad(homes.region, (0, len(accounts) - len(homes.accounts)), constant_values=-1)
    known = home[friend] >= 0
    if not known.any():
        raise TweetAtlasError(
            "LCWC's network score would be 0 throughout: no author's friend has tweeted in a region or is "
            f"placed in one by USERS. Give a USERS table with the friends' names and regions, {remedy}"
        )
    ties = np.sort(pack_pairs(author[known], home[friend[known]]))
    asked = pack_pairs(corpus.account, corpus.region)
    in_region = np.searchsorted(ties, asked, "right") - np.searchsorted(ties, asked)
    progress.info(
        f"{np.count_nonzero(friends[present] == 0):,} of {len(present):,} authors have no friends, "
        f"and score 0. {known.mean():.0%} of the friends are known to be in one of the regions."
    )
    return in_region / np.maximum(friends[corpus.account], 1)


def _is_recent(tweets: Tweets, progress: Progress) -> np.ndarray:
    """Marks each author's last `RECENT_TWEETS`, and any at the time of the oldest. Without times, all."""
    if tweets.time is None or tweets.user is None:
        return np.ones(len(tweets), bool)
    author = number_accounts(tweets.user, progress)[0] + 1
    time = np.nan_to_num(tweets.time, nan=-np.inf)
    oldest = np.full(author.max() + 1, -np.inf)
    is_oldest = rank_within(author, time) == RECENT_TWEETS
    oldest[author[is_oldest]] = time[is_oldest]
    return time >= oldest[author]


def _interactions(
    tweets: Tweets, corpus: Corpus, network: Network, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The row of each mention or reply, and the account that it addresses. Tweets in no region count too."""
    rows, addressed = [], []
    mentions = as_texts(() if network.mentions is None else network.mentions)
    if any(mentions):
        for some in progress.chunks(len(mentions)):
            names = list(map(_ACCOUNTS, mentions[some]))
            rows.append(np.repeat(np.arange(some.start, some.stop), list(map(len, names))))
            addressed.append(np.array([name for cell in names for name in cell], object))
    else:
        outside = np.flatnonzero(corpus.regions.of_tweet < 0)
        words_outside = split_words(as_texts(tweets.text), progress, outside)
        for among, words in ((corpus.rows, corpus.words), (outside, words_outside)):
            named = words.only(Kind.MENTION)
            rows.append(among[named.text_of_token])
            addressed.append(np.array(words.spellings, object)[named.tokens])
    if network.reply_to is not None:
        rows.append(np.arange(len(tweets)))
        addressed.append(as_texts(network.reply_to))
    return np.concatenate(rows), np.concatenate(addressed)


def _choose_friends(
    author: np.ndarray, friend: np.ndarray, interactions: int, accounts: list[str], limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `limit` distinct friends for each author. Those of the first `interactions` pairs lead."""
    keys = pack_pairs(author, friend)
    valid = (author >= 0) & (friend >= 0) & (author != friend)
    pairs, contacts = distinct(keys[valid]), np.sort(keys[:interactions][valid[:interactions]])
    times = np.searchsorted(contacts, pairs, "right") - np.searchsorted(contacts, pairs)
    author, friend = unpack_pairs(pairs)
    order = np.lexsort((hash_texts(accounts)[friend], -times, author))
    counts = np.bincount(author)
    chosen = order[ranges(starts_of(counts)[:-1], np.minimum(counts, limit))]
    return author[chosen], friend[chosen]


def _vote(home: np.ndarray, account: np.ndarray, region: np.ndarray) -> None:
    """Set each account's home to its most frequent region; of equals, the first by name."""
    votes = np.sort(pack_pairs(account, region + 1)[account >= 0])
    starts = np.flatnonzero(is_first(votes))
    account, region = unpack_pairs(votes[starts])
    order = np.lexsort((-np.diff(starts, append=len(votes)), account))
    winners = order[is_first(account[order])]
    home[account[winners]] = region[winners] - 1
