"""Layers to tweets, results to layers, and their styles."""
