"""What an exported map may show, worked out without QGIS: the web page and the printed sheet."""
