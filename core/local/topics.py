"""What each region's most local tweets are about, in that region's own words, and where.

A tweet's terms vote for a topic: one of a trained model's, a name that several authors use, a subject of
the thesaurus, or another word that is the region's own. Names of places have no vote, and say where.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import count_distinct, is_first, pack_pairs, unique_pairs
from ..errors import TweetAtlasError
from ..hashing import hash_texts
from ..progress import SILENT, Progress
from ..tallies import best_of, look_up
from ..text.settings import SummarySettings
from ..text.summary import NO_TOPIC, TOP_SHARE, apply_model
from ..text.topic_model import LABEL_WORDS, TopicModel, joined_label
from ..tweets import Tweets
from .corpus import Corpus, build_corpus
from .phrases import usual_spellings
from .regions import Regions
from .sorting import rank_within
from .thesaurus import HINT, subject_names
from .vocabulary import INHERITED, Vocabulary, plurality, read_vocabulary

# A name with this many authors among the top tweets is a topic apart from its subject.
OWN_TOPIC_AUTHORS = 5
# The weights of votes for such a name, for a word without a subject that authors share, and for a rare name.
_HEADLINE, _SHARED_WORD, _RARE_NAME = 3, 0.4, 0.2
# A hint counts within this many tokens of a local name.
_HINT_REACH = 4
# A label's words have at least this share of the authors that its first has.
_LABEL_SHARE = 0.1
# The other tweets show what is ordinary, and this many of them are enough.
_MOST_BACKGROUND = 200_000


@dataclass(frozen=True)
class RegionalTopics:
    """One value for each tweet, which is 0 or None for one that was not summarised.

    topic: a model's own number, or else a higher one that holds within the tweet's region; 0 for none.
    label: up to three words that the topic's tweets in this region use; NO_TOPIC for none.
    where: up to three places that those tweets name.
    category: the model's category, or without a model the subject in the thesaurus.
    """

    topic: np.ndarray
    label: np.ndarray
    where: np.ndarray
    category: np.ndarray


@dataclass(frozen=True)
class _Votes:
    """One value for each distinct term of each top tweet.

    entry: the term in the vocabulary.
    theme: what it votes for, -1 for nothing. A model's topics are numbered first, then the subjects of the
        thesaurus, and then each entry as a topic by itself.
    """

    tweet: np.ndarray
    entry: np.ndarray
    theme: np.ndarray
    weight: np.ndarray


def summarise_topics(
    tweets: Tweets,
    regions: Regions,
    rank: np.ndarray,
    model: TopicModel | None = None,
    settings: SummarySettings | None = None,
    progress: Progress = SILENT,
) -> RegionalTopics:
    """Topics for the top of each region. `rank` counts from 1 in each; NaN or 0 marks an unranked tweet."""
    settings = settings or SummarySettings()
    is_top = _is_top(regions, rank, settings.top_n)
    regions = _with_background(tweets, regions, is_top, progress.part(0, 0.05))
    corpus = build_corpus(tweets, regions, progress.part(0.05, 0.4))
    subjects, is_top = subject_names(), is_top[corpus.rows]
    top = np.flatnonzero(is_top)
    vocabulary = read_vocabulary(corpus, is_top, settings.language, progress.part(0.4, 0.7))

    votes, model_topics = _own_votes(corpus, vocabulary, is_top, len(subjects)), 0
    if model is not None:
        applied = apply_model(model, corpus.texts[top], progress.part(0.7, 0.85))
        votes = _with_model(votes, vocabulary, model, applied.topic[np.searchsorted(top, votes.tweet)])
        model_topics = len(model.keywords)
    theme = plurality(votes.tweet, votes.theme, votes.weight, len(corpus))
    group, number = _number_topics(corpus, theme, model_topics, settings.topics)

    # A group is one topic in one region. It is labelled by the terms that won its tweets, and one that is a
    # name also by the words of that name's subject: "Pistons, game". A name that has no subject, as a venue's
    # may not, takes the everyday words that its authors share: "Blue Room, tonight".
    group_of_vote, subject_of_vote = group[votes.tweet], vocabulary.subject[votes.entry]
    won = (group_of_vote >= 0) & (votes.theme == theme[votes.tweet])
    subject = plurality(group_of_vote[won], subject_of_vote[won], np.ones(won.sum()), len(number))
    usual = look_up(subject, group_of_vote)
    explains = np.where(usual >= 0, subject_of_vote == usual, _is_shared(corpus, votes, group_of_vote))
    explains &= vocabulary.weight[votes.entry] > 0
    names_place = (group_of_vote >= 0) & vocabulary.is_place[votes.entry]
    label, where = (
        _leading_terms(corpus, vocabulary, votes, np.where(chosen, group_of_vote, -1), len(number), part)
        for chosen, part in (
            (won | explains, progress.part(0.85, 0.95)),
            (names_place, progress.part(0.95, 1)),
        )
    )

    result = RegionalTopics(np.zeros(len(tweets), np.int32), *np.full((3, len(tweets)), None, object))
    rows, group = corpus.rows[top], group[top]
    result.topic[rows] = look_up(number, group, 0)
    result.label[rows] = np.array([*label, NO_TOPIC], object)[group]
    result.where[rows] = np.array([*where, None], object)[group]
    categories = np.array([*subjects, None], object)
    result.category[rows] = categories[look_up(subject, group)] if model is None else applied.category
    return result


def _is_top(regions: Regions, rank: np.ndarray, top_n: int) -> np.ndarray:
    last = top_n or np.ceil(TOP_SHARE * look_up(regions.sizes, regions.of_tweet))
    is_top = (regions.of_tweet >= 0) & (rank > 0) & (rank <= last)
    if not is_top.any():
        raise TweetAtlasError(
            "No tweet here is among the top of its region. Use the whole result of Find local tweets, "
            "or raise TOP_N."
        )
    return is_top


def _with_background(tweets: Tweets, regions: Regions, is_top: np.ndarray, progress: Progress) -> Regions:
    """The regions of the top tweets and of a sample of the rest, chosen by their text. Others have none."""
    if len(tweets) <= _MOST_BACKGROUND or tweets.text is None:
        return regions
    is_drawn = hash_texts(tweets.text, progress) / 2.0**64 < _MOST_BACKGROUND / len(tweets)
    return replace(regions, of_tweet=np.where(is_top | is_drawn, regions.of_tweet, -1))


def _own_votes(corpus: Corpus, vocabulary: Vocabulary, is_top: np.ndarray, subjects: int) -> _Votes:
    index = vocabulary.index
    uses = np.flatnonzero(is_top[index.tweet])
    tweet, entry, vote_of_use = unique_pairs(index.tweet[uses], index.entry[uses])
    authors = count_distinct(entry, corpus.author[tweet], len(index))[entry]
    subject, says, is_name = vocabulary.subject[entry], vocabulary.weight[entry], vocabulary.is_name[entry]

    is_headline = (is_name | (says == INHERITED)) & (authors >= OWN_TOPIC_AUTHORS)
    cases, itself = (
        [is_headline, subject >= 0, vocabulary.is_own[entry] & (authors > 1), is_name],
        subjects + entry,
    )
    theme = np.select(cases, [itself, subject, itself, itself], -1)
    weight = np.select(cases, [_HEADLINE, says, _SHARED_WORD, _RARE_NAME], 0)
    # Between terms of one kind, that with more authors wins.
    weight *= 1 - 0.01 / (authors + 1)

    # "Come" or "live" alone says nothing. It needs a name beside it, or a second word of its subject.
    same_vote = unique_pairs(tweet, theme + 1)[2]
    is_alone = np.bincount(same_vote)[same_vote] == 1
    is_near_name = np.bincount(vote_of_use, _is_near_name(vocabulary, uses)) > 0
    return _Votes(tweet, entry, np.where((says == HINT) & is_alone & ~is_near_name, -1, theme), weight)


def _is_near_name(vocabulary: Vocabulary, uses: np.ndarray) -> np.ndarray:
    """Marks those of the uses that stand close to a local name, as "back" does in "back to Flint"."""
    index = vocabulary.index
    position = pack_pairs(index.tweet[uses], index.first[uses])
    is_local_name = vocabulary.is_place | (vocabulary.is_own & (index.authors > 1))
    of_names = position[is_local_name[index.entry[uses]]]
    steps = np.array([step for step in range(-_HINT_REACH, _HINT_REACH + 1) if step])
    return np.isin(position, of_names[:, None] + steps)


def _with_model(votes: _Votes, vocabulary: Vocabulary, model: TopicModel, topic: np.ndarray) -> _Votes:
    """A keyword of its tweet's `topic` in the model (from 1; 0 for none) wins, unless it is a place."""
    keywords = [set(), *({model.vocabulary[word] for word in row[row >= 0]} for row in model.keywords)]
    terms = zip(topic.tolist(), vocabulary.word[votes.entry], strict=True)
    is_keyword = np.array([not keywords[number].isdisjoint(term.split()) for number, term in terms], bool)
    is_keyword &= ~vocabulary.is_place[votes.entry]
    theme = np.select([is_keyword, votes.theme >= 0], [topic - 1, votes.theme + len(model.keywords)], -1)
    return replace(votes, theme=theme, weight=np.where(is_keyword, np.inf, votes.weight))


def _number_topics(
    corpus: Corpus, theme: np.ndarray, model_topics: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each tweet's group (one theme in one region; -1 for none), and each group's topic number.

    A region's own topics are numbered after the model's, the largest first, and it keeps `most` of them.
    """
    group, members = np.full(len(corpus), -1), np.flatnonzero(theme >= 0)
    region, theme, group[members] = unique_pairs(corpus.region[members], theme[members])
    is_own = theme >= model_topics
    place = rank_within(region, np.bincount(group[members], minlength=len(region)) * is_own.astype(float))
    is_dropped = np.append(is_own & (place > most), True)
    return np.where(is_dropped[group], -1, group), np.where(is_own, model_topics + place, theme + 1)


def _is_shared(corpus: Corpus, votes: _Votes, group: np.ndarray) -> np.ndarray:
    """Marks the votes whose term a second author of the same `group` uses."""
    pair = unique_pairs(group + 1, votes.entry)[2]
    return count_distinct(pair, corpus.author[votes.tweet], 0)[pair] > 1


def _leading_terms(
    corpus: Corpus, vocabulary: Vocabulary, votes: _Votes, group: np.ndarray, groups: int, progress: Progress
) -> list[str | None]:
    """For each group, the terms that most of its authors use, as text. `group` is -1 for votes left out."""
    cast = group >= 0
    group, entry, pair = unique_pairs(group[cast], votes.entry[cast])
    authors = count_distinct(pair, corpus.author[votes.tweet[cast]], len(group))
    says = vocabulary.weight[entry]
    # A hint, or a name that few use, tells a reader less than a plain word of the subject.
    tells_less = (says == HINT) | ((says == INHERITED) & (authors < OWN_TOPIC_AUTHORS))
    merit = authors * np.where(tells_less, 0.45, 1)
    place, greatest = rank_within(group, merit), authors[best_of(group, merit, groups)[group]]
    kept = np.flatnonzero((place <= 2 * LABEL_WORDS) & (authors >= _LABEL_SHARE * greatest))
    kept = kept[np.argsort(pack_pairs(group[kept], place[kept]))]
    written = usual_spellings(corpus, vocabulary.index, entry[kept], progress)
    starts = np.flatnonzero(is_first(group[kept]))
    texts = dict(
        zip(group[kept[starts]].tolist(), map(joined_label, np.split(written, starts[1:])), strict=False)
    )
    return [texts.get(number) for number in range(groups)]
