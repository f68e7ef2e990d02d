"""Archives larger than memory: stored as Parquet, cut into partitions, and analysed by the usual code."""
