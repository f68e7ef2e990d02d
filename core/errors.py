"""The failures that callers should expect."""


class TweetAtlasError(Exception):
    """An expected failure. The message gives the cause and the remedy."""


class Cancelled(Exception):
    """The user stopped the work."""
