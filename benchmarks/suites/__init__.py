"""The cases and their targets, as data."""
