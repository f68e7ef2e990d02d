"""Which tweets are about a place: LCWC and the other rankings."""
