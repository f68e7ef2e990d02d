"""The languages, and the choices for training topics and for summarising by topic."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from ..extras import require
from ..settings import Settings, setting

MOST_TOPICS = 500


class Language(Enum):
    """Names are ISO 639-1 codes. Stored settings hold a position here, so new languages go last."""

    EN = "English"
    NONE = "Any (no stop words, no stemming)"
    AR = "Arabic"
    HY = "Armenian"
    EU = "Basque"
    BN = "Bengali"
    BG = "Bulgarian"
    CA = "Catalan"
    ZH = "Chinese"
    HR = "Croatian"
    CS = "Czech"
    DA = "Danish"
    NL = "Dutch"
    ET = "Estonian"
    FI = "Finnish"
    FR = "French"
    DE = "German"
    EL = "Greek"
    HE = "Hebrew"
    HI = "Hindi"
    HU = "Hungarian"
    ID = "Indonesian"
    GA = "Irish"
    IT = "Italian"
    JA = "Japanese"
    KO = "Korean"
    LT = "Lithuanian"
    MS = "Malay"
    NO = "Norwegian"
    FA = "Persian"
    PL = "Polish"
    PT = "Portuguese"
    RO = "Romanian"
    RU = "Russian"
    ES = "Spanish"
    SW = "Swahili"
    SV = "Swedish"
    TL = "Tagalog"
    TH = "Thai"
    TR = "Turkish"
    UK = "Ukrainian"
    UR = "Urdu"
    VI = "Vietnamese"

    @property
    def extras(self) -> tuple[str, ...]:
        """The optional packages that this language needs."""
        return () if self is Language.NONE else ("stopwordsiso", "snowballstemmer")


@dataclass(frozen=True)
class TrainSettings(Settings):
    topics: int = setting(
        200,
        "Topics",
        "How many topics to learn, at most. Little text gives fewer.",
        minimum=2,
        maximum=MOST_TOPICS,
    )
    language: Language = setting(Language.EN, "Language", "Its stop words are left out of the topics.")
    seed: int = setting(
        0, "Seed", "The same text and seed give the same topics.", minimum=0, maximum=2**31 - 1, advanced=True
    )

    @property
    def extras(self) -> tuple[str, ...]:
        """The optional packages that training needs."""
        return ("gensim",) if self.language is Language.NONE else ("gensim", "stopwordsiso")

    def require_extras(self) -> None:
        for name in self.extras:
            require(name)


@dataclass(frozen=True)
class SummarySettings(Settings):
    topics: int = setting(
        200,
        "Topics per region",
        "How many topics a region may have, besides those of a model. The largest are kept.",
        minimum=2,
        maximum=MOST_TOPICS,
        advanced=True,
    )
    language: Language = setting(
        Language.EN,
        "Language",
        "English and Dutch are recognised. This is for tweets that show no language, such as bare hashtags.",
        advanced=True,
    )
    top_n: int = setting(
        0,
        "Tweets per region",
        "How many of each region's top tweets to summarise; 0 takes its top 3%.",
        minimum=0,
    )
