"""Density-based clustering in space, time and text, which both event finders use."""
