"""Stage 5: times, positions and content, out of the cells that spell them."""
