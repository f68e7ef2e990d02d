"""Results that are in the project: finding, indexing, curating and tagging them."""
