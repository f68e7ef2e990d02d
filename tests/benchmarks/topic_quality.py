"""How often tweets get the category that people gave them. Prints the table in docs/topics.md."""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import DATA
from tweet_atlas.core.text.articles import read_articles
from tweet_atlas.core.text.inference import infer_topics
from tweet_atlas.core.text.summary import apply_model, known_words
from tweet_atlas.core.text.training import TrainSettings, train_on_articles, train_on_tweets

CATEGORY_OF_LABEL = {
    "sports": "sport",
    "business_&_entrepreneurs": "business",
    "science_&_technology": "tech",
    "news_&_social_concern": "politics",
    "film_tv_&_video": "entertainment",
    "music": "entertainment",
    "celebrity_&_pop_culture": "entertainment",
}
SEEDS, FOLDS = range(3), 5


def labelled_tweets():
    """All texts, those that map to no category, and the texts and categories of those that map to one."""
    tweets = list(map(json.loads, (DATA / "news/topic_tweets.jsonl").read_bytes().splitlines()))
    mapped = [{name for label, name in CATEGORY_OF_LABEL.items() if tweet[label]} for tweet in tweets]
    kept = [(tweet["text"], *names) for tweet, names in zip(tweets, mapped, strict=True) if len(names) == 1]
    others = [tweet["text"] for tweet, names in zip(tweets, mapped, strict=True) if not names]
    return [tweet["text"] for tweet in tweets], others, *np.array(kept, object).T


def topic_shares(model, texts):
    explained = infer_topics(known_words(model, texts), model.alpha, model.beta) - np.float32(model.alpha)
    return explained / np.maximum(explained.sum(axis=1, keepdims=True), 1e-9)


def vote(shares, known_shares, known_categories):
    """Each topic stands for the categories of the known texts that use it, and a text's topics vote."""
    names, numbers = np.unique(known_categories, return_inverse=True)
    members = np.eye(len(names))[numbers]
    of_topic = known_shares.T @ members + 1e-3 * members.mean(axis=0)
    scores = shares @ (of_topic / of_topic.sum(axis=1, keepdims=True)) + 1e-6 * members.mean(axis=0)
    return names[scores.argmax(axis=1)]


def cross_validated_vote(shares, truth):
    answers, fold = np.empty(len(truth), object), np.arange(len(truth)) % FOLDS
    for held in (fold == number for number in range(FOLDS)):
        answers[held] = vote(shares[held], shares[~held], truth[~held])
    return answers


def main():
    every_text, others, texts, truth = labelled_tweets()
    articles = list(read_articles(DATA / "news/bbc.csv"))
    article_texts, article_categories = zip(*articles, strict=True)
    runs, seconds, fitted = [], [], []
    for seed in SEEDS:
        started = time.process_time()
        news = train_on_articles(articles, TrainSettings(seed=seed))
        seconds.append(time.process_time() - started)
        own = train_on_tweets(every_text, TrainSettings(seed=seed))
        summary = apply_model(news, texts)
        fits, stray = summary.topic > 0, apply_model(news, others)
        right = (summary.category == truth)[fits].mean()
        fitted.append([fits.mean(), right, (stray.topic > 0).mean(), stray.category.astype(bool).mean()])
        runs.append(
            {
                "Tweet Atlas, trained on news": summary.category,
                "Vote of the LDA topics, trained on news": vote(
                    topic_shares(news, texts), topic_shares(news, article_texts), article_categories
                ),
                "Vote of the LDA topics, trained on the tweets alone": cross_validated_vote(
                    topic_shares(own, texts), truth
                ),
                "Majority class": np.full(len(truth), Counter(truth).most_common(1)[0][0], object),
            }
        )
    print(f"{len(texts)} tweets, {len(articles):,} articles, mean of {len(SEEDS)} seeds\n")
    print("| Method | Accuracy | Mean recall of the categories |\n|---|---|---|")
    for method in runs[0]:
        right = np.array([run[method] == truth for run in runs])
        recall = np.mean([right[:, truth == name].mean() for name in set(truth)])
        print(f"| {method} | {right.mean():.2f} | {recall:.2f} |")
    fit, right, stray_topic, stray_category = np.mean(fitted, 0)
    print(f"\n{fit:.0%} of the tweets fit a news topic; their category is right in {right:.0%}.")
    print(
        f"Of {len(others)} on other subjects, {stray_topic:.0%} get a topic, {stray_category:.0%} a category."
    )
    print(f"Training on the news takes {np.mean(seconds):.1f} s of processor time.")


if __name__ == "__main__":
    main()
