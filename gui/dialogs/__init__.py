"""The dialogs for importing, training topics, and choosing and checking parameters."""
