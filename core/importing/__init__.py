"""Tweet files as people have them, read into clean rows."""
