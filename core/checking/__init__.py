"""Choosing and checking event parameters: k-distance, tagged events, studies and tuning."""
