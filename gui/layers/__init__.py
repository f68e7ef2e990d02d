"""Layers to tweets, and results to layers."""
