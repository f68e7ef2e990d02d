"""Stage 2: the rows of delimited text, JSON and whatever GDAL reads, as batches of text cells."""
