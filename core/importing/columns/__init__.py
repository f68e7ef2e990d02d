"""Stage 4: which column plays which role."""
