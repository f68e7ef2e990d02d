"""Candidates wider than a venue: words that a district, a city or a region suddenly takes up."""
