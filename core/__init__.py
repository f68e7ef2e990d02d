"""The analysis: arrays in, arrays out. Nothing here imports QGIS or Qt."""

VERSION = "0.2.0"
