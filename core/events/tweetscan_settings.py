"""The settings of Tweet-SCAN, apart from the analysis so that QGIS can list them without loading it."""

from dataclasses import dataclass
from enum import Enum

from ..settings import setting
from .settings import ScanSettings


class TextModel(Enum):
    HASHTAGS = "HDP by hashtags"
    KEYWORDS = "HDP by keywords"
    NONE = "none"


@dataclass(frozen=True)
class TweetScanSettings(ScanSettings):
    text_model: TextModel = setting(
        TextModel.HASHTAGS, "Text model", "How tweets are pooled to train the topic model. HDP needs gensim."
    )
    keywords: int = setting(
        2000,
        "Keywords to pool by",
        "How many of the top TF-IDF words get a pool, when pooling by keywords.",
        minimum=1,
        maximum=100_000,
        advanced=True,
    )

    @property
    def uses_text(self) -> bool:
        return self.text_model is not TextModel.NONE and self.eps_text < 1
