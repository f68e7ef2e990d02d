"""Print the tables of docs/topics.md: categories against people's labels, and topics of the states named."""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from local_data import read_columns, tweets_of

from support import DATA
from tweet_atlas.core.local.ranking import find_local_tweets
from tweet_atlas.core.local.regions import regions_from_names
from tweet_atlas.core.local.topics import summarise_topics
from tweet_atlas.core.progress import SILENT
from tweet_atlas.core.text.articles import read_articles
from tweet_atlas.core.text.categories import clear_category
from tweet_atlas.core.text.summary import apply_model, known_words
from tweet_atlas.core.text.training import TrainSettings, train_on_articles

MOST_STRAY, LEAST_RIGHT = 0.3, 0.75
CATEGORY_OF_LABEL = {
    "sports": "sport",
    "business_&_entrepreneurs": "business",
    "science_&_technology": "tech",
    "news_&_social_concern": "politics",
    "film_tv_&_video": "entertainment",
    "music": "entertainment",
    "celebrity_&_pop_culture": "entertainment",
}


def labelled_tweets():
    """The texts that map to no category, and the texts and categories of those that map to one."""
    tweets = list(map(json.loads, (DATA / "news/topic_tweets.jsonl").read_bytes().splitlines()))
    mapped = [{name for label, name in CATEGORY_OF_LABEL.items() if tweet[label]} for tweet in tweets]
    kept = [(tweet["text"], *names) for tweet, names in zip(tweets, mapped, strict=True) if len(names) == 1]
    others = [tweet["text"] for tweet, names in zip(tweets, mapped, strict=True) if not names]
    return others, *np.array(kept, object).T


def category_table():
    others, texts, truth = labelled_tweets()
    articles = list(read_articles(DATA / "news/bbc.csv"))
    print(f"{len(texts)} tweets on the five subjects, {len(others)} on others\n")
    print("| Articles | Off-subject, with a category | On-subject, with a category | Of those, right |")
    print("|--:|--:|--:|--:|")
    for some in (articles, articles[::4], articles[::20]):
        # Categories do not depend on the topics or on the seed.
        model = train_on_articles(some, TrainSettings(topics=2))
        category, stray = apply_model(model, texts).category, apply_model(model, others).category
        given = category.astype(bool)
        shares = stray.astype(bool).mean(), given.mean(), (category == truth)[given].mean()
        print(f"| {len(some):,} | {' | '.join(f'{share:.0%}' for share in shares)} |")


def cross_validated(folds=5, repeats=20):
    """The same shares with the needed lead chosen on other tweets: the least that meets both aims there."""
    others, texts, truth = labelled_tweets()
    model = train_on_articles(list(read_articles(DATA / "news/bbc.csv")), TrainSettings(topics=2))
    counts, names = known_words(model, [*others, *texts]), np.array([None, *model.categories], object)
    is_other, leads = np.arange(counts.shape[0]) < len(others), np.arange(0, 2, 0.05)
    category = names[[clear_category(counts, model.category_weights, lead) for lead in leads]]
    given = category.astype(bool)
    right = given & (category == np.array([*[None] * len(others), *truth], object))

    def shares(given, right, rows):
        other, on_subject = rows & is_other, rows & ~is_other
        precision = right[..., on_subject].sum(-1) / np.maximum(given[..., on_subject].sum(-1), 1)
        return given[..., other].mean(-1), given[..., on_subject].mean(-1), precision

    results, tweet = [], np.arange(len(is_other))
    for seed in range(repeats):
        fold, chosen = np.random.default_rng(seed).permutation(tweet) % folds, np.zeros_like(tweet)
        for held_out in range(folds):
            stray, _, precision = shares(given, right, fold != held_out)
            chosen[fold == held_out] = np.argmax((stray <= MOST_STRAY) & (precision >= LEAST_RIGHT))
        results.append(shares(given[chosen, tweet], right[chosen, tweet], fold >= 0))
    means = " | ".join(f"{share:.1%}" for share in np.mean(results, axis=0))
    print(f"| All, cross-validated | {means} |")


def topic_table(states):
    columns = read_columns(DATA / "regions/us_tweets.csv")
    tweets, regions = tweets_of(columns), regions_from_names(columns["region"])
    found = summarise_topics(
        tweets, regions, find_local_tweets(tweets, regions, progress=SILENT.quiet()).rank
    )
    print("\n| State | Top tweets | No topic | Alone in their topic | The ten largest topics |")
    print("|---|--:|--:|--:|---|")
    for state in states or [None]:
        is_top = found.label.astype(bool) & ((columns["region"] == state) if state else True)
        topics = Counter(zip(regions.of_tweet[is_top], found.topic[is_top], found.label[is_top], strict=True))
        alone = sum(size == 1 for (_, topic, _), size in topics.items() if topic) / is_top.sum()
        largest = [label for (_, topic, label), _ in topics.most_common() if topic][:10]
        none = (found.topic[is_top] == 0).mean()
        print(f"| {state or 'All'} | {is_top.sum():,} | {none:.0%} | {alone:.0%} | {'; '.join(largest)} |")


if __name__ == "__main__":
    category_table()
    cross_validated()
    topic_table(sys.argv[1:])
