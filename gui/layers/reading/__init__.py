"""Layers as tweets, regions and places."""
