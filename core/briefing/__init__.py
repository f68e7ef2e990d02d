"""From a list of events to a briefing: following words, curating, and the one-page brief."""
