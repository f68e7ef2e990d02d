"""The gazetteer: from positions to names, and from names in texts to positions."""
