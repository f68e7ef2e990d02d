"""Candidates at the smallest scale: clusters in space and time, divided by their words."""
