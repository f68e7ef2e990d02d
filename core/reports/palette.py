"""The colours that maps, plots and pages share."""

# Dark enough for light basemaps, bright enough for dark ones; neighbours in rank differ most.
EVENT_COLOURS = (
    "#d7263d",
    "#1f6fd6",
    "#f08a00",
    "#0f9d76",
    "#8e44c9",
    "#e0529c",
    "#00a3c4",
    "#9c6a1e",
    "#6aa112",
    "#4a4fb0",
)
NOISE_COLOUR = "#7f8a96"
LANDMARK_COLOUR = "#56616d"
ACCENT_COLOUR = "#2b7bba"


def event_colour(event_id: int) -> str:
    """The colour of the event with this rank, where 1 is the top."""
    return EVENT_COLOURS[(event_id - 1) % len(EVENT_COLOURS)]
