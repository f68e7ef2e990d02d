"""Stage 3: the sources that are known by their layout."""
