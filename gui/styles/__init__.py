"""How result layers look: symbols, labels, map tips and playback."""
