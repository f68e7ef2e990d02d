"""The steps by which the recommended finder turns space-time clusters into events and landmarks."""
