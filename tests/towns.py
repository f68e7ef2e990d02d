"""Made-up towns of tweets, in which each test stages what it needs."""

from itertools import product

import numpy as np

from tweet_atlas.core.tweets import Tweets

HOUR, DAY = 3600, 86_400
MIDNIGHT = 20_000 * DAY
_WORDS = np.array(list(map("".join, product("bdfgklmnprst", "aeiou", ("lk", "mp", "nd", "rt", "sk", "x")))))
_ZIPF = 1 / np.arange(1, len(_WORDS) + 1)


class Town:
    """Everyday chatter over some days; `add` stages more. Positions are metres east of the centre."""

    def __init__(self, days=7, daily=300, seed=0, chatter=None):
        self.rng, self.days, self.rows = np.random.default_rng(seed), days, []
        self.chatter = chatter or (lambda rng: " ".join(rng.choice(_WORDS, 6, p=_ZIPF / _ZIPF.sum())))
        self.daily("", daily, spread=3000)

    def add(
        self, name, people, day=3, hour=20, east=0, spread=30, hours=2, words=(), share=0.7, each=1, text=None
    ):
        """`people` new authors post `each` tweets, of which a `share` have one of `words`."""
        rng = self.rng
        for _ in range(people):
            user, x, y = f"user{len(self.rows)}", *rng.normal((east, 0), spread)
            for _ in range(each):
                said = self.chatter(rng) if text is None else text
                if words and rng.random() < share:
                    said += f" {rng.choice(words)}"
                self.post(name, user, day * DAY + (hour + rng.random() * hours) * HOUR, x, y, said)
        return self

    def daily(self, name, people, hour=8, hours=15, **details):
        for day in range(self.days):
            self.add(name, people, day, hour, hours=hours, **details)
        return self

    def post(self, name, user, seconds, east, north, text):
        self.rows.append((5 + east / 71_700, 50 + north / 111_200, MIDNIGHT + seconds, text, user, name))

    @property
    def tweets(self):
        return Tweets(*list(zip(*self.rows, strict=True))[:5])

    @property
    def truth(self):
        return np.array([row[5] for row in self.rows], object)
