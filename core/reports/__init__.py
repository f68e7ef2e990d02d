"""Measures, figures and HTML reports."""
