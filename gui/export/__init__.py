"""Result layers read back for an export, and the print layout made from them."""
