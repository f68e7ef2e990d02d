"""The optional packages that a stock QGIS lacks, and how to ask for one."""

from __future__ import annotations

import importlib
import importlib.util
from dataclasses import dataclass
from types import ModuleType

from .errors import TweetAtlasError


@dataclass(frozen=True)
class Extra:
    module: str
    requirement: str
    purpose: str


EXTRAS = (
    Extra("gensim", "gensim>=4.4", "training topic models"),
    Extra("snowballstemmer", "snowballstemmer", "stemming"),
    Extra("stopwordsiso", "stopwordsiso", "stop words"),
    # Earlier releases depend on sgmllib3k, which has no wheel.
    Extra("feedparser", "feedparser>=6.0.14", "reading news feeds"),
    Extra("trafilatura", "trafilatura>=1.8", "reading web pages"),
)
_BY_MODULE = {extra.module: extra for extra in EXTRAS}


def missing(*module_names: str) -> list[Extra]:
    """Those of the named extras, or of all, that are not installed. Imports nothing."""
    asked = [_BY_MODULE[name] for name in module_names] or EXTRAS
    return [extra for extra in asked if importlib.util.find_spec(extra.module) is None]


def require(module_name: str) -> ModuleType:
    """Import an extra, or a module of one such as "gensim.models", or say how to get it."""
    extra = _BY_MODULE[module_name.partition(".")[0]]
    try:
        return importlib.import_module(module_name)
    except (ImportError, ValueError) as error:  # A package built for another numpy raises ValueError.
        command = f'python -m pip install --upgrade "{extra.requirement}"'
        if missing(extra.module):
            problem = f"is not installed. Press Install in the Tweet Atlas panel, or run: {command}"
        else:
            problem = f"is installed but does not load ({error}). Run: {command}"
        raise TweetAtlasError(f"The package {extra.module}, needed for {extra.purpose}, {problem}") from error
