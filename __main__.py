"""`python -m tweet_atlas` is the `tweet-atlas` command."""

import sys

from .core.command import main

if __name__ == "__main__":
    sys.exit(main())
