"""Results as files and layers."""
