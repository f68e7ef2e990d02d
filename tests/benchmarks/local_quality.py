"""Print the tables of docs/local-tweets.md: each scheme, and the default under other conditions."""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from local_data import read_columns, tweets_of

from support import DATA
from tweet_atlas.core.local import context, recommended, terms, toponyms
from tweet_atlas.core.local.evaluation import evaluate_local, measure
from tweet_atlas.core.local.network import Network
from tweet_atlas.core.local.ranking import Ranker
from tweet_atlas.core.local.regions import regions_from_names
from tweet_atlas.core.local.settings import LocalSettings, Scheme
from tweet_atlas.core.progress import SILENT

QUIET = SILENT.quiet()
CONSTANTS = {
    recommended: ("PRIOR_AUTHORS", "HALF_BELIEF_LLR", "LEAST_LEAN", "CONTEXT_POWER", "COMPANY_POWER"),
    context: ("EXAMPLES", "CUE_PRIOR", "WORD_PRIOR"),
    terms: ("PAIR_LIFT", "NAMES_PER_REGION"),
    toponyms: ("PLACE_ODDS", "AREA_ODDS", "OTHER_MEANING", "FAR_DISCOUNT"),
}


def header(*names):
    print(f"\n| {' | '.join(names)} |\n|---|{'--:|' * (len(names) - 1)}")


def scorer(columns, labelled):
    """A function that ranks afresh, and gives the mean precision at 60 and average precision."""
    ranker = Ranker(
        tweets_of(columns), regions_from_names(columns["region"]), LocalSettings(), Network(), QUIET
    )
    states = [np.flatnonzero(columns["region"] == name) for name in labelled]

    def score():
        rank = ranker.ranks(Scheme.RECOMMENDED)
        marks = [columns["is_local"][rows[np.argsort(rank[rows])]] == "1" for rows in states]
        return "{2:.2f} / {3:.2f}".format(*np.mean(list(map(measure, marks)), axis=0))

    return score


def main():
    columns, users = (read_columns(DATA / "regions" / name) for name in ("us_tweets.csv", "us_users.csv"))
    regions, network = regions_from_names(columns["region"]), Network(users=(users["user"], users["region"]))
    evaluation = evaluate_local(tweets_of(columns), regions, columns["is_local"], None, network, QUIET)
    labelled = evaluation.regions
    header("Scheme", "P@20", "P@40", "P@60", "AP", *(f"{name}, P@60 / AP" for name in labelled))
    for scheme, scores in evaluation.scores.items():
        cells = [f"{value:.3f}" for value in evaluation.mean(scheme)]
        cells += [f"{row[2]:.2f} / {row[3]:.2f}" for row in scores]
        print(f"| {scheme.value} | {' | '.join(cells)} |")

    header("Recommended, given", "P@60 / AP")
    print(f"| no author column | {scorer({k: v for k, v in columns.items() if k != 'user'}, labelled)()} |")
    for others in (["California", "Georgia", "Texas"], ["Illinois"], []):
        kept = np.isin(columns["region"], labelled + others)
        fewer = {name: column[kept] for name, column in columns.items()}
        print(f"| only {', '.join(labelled + others)} | {scorer(fewer, labelled)()} |")

    header("Constant", "Value", "Halved, P@60 / AP", "Doubled, P@60 / AP")
    score = scorer(columns, labelled)
    for module, names in CONSTANTS.items():
        for name in names:
            value, cells = getattr(module, name), []
            for factor in (0.5, 2):
                with patch.object(module, name, value * factor):
                    cells.append(score())
            print(f"| `{name}` | {value} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
