"""The colours that maps, plots and pages share."""

# White numbers have 4.5:1 contrast on each, and neighbours in rank differ most.
EVENT_COLOURS = (
    "#d7263d",
    "#1f6fd6",
    "#bb5800",
    "#0b8563",
    "#8e44c9",
    "#cc3584",
    "#00809c",
    "#8f6a1a",
    "#52820a",
    "#4a4fb0",
)
NOISE_COLOUR = "#7f8a96"
LANDMARK_COLOUR = "#56616d"
ACCENT_COLOUR = "#2b7bba"


def event_colour(event_id: int) -> str:
    """The colour of the event with this rank, where 1 is the top."""
    return EVENT_COLOURS[(event_id - 1) % len(EVENT_COLOURS)]
