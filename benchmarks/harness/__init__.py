"""What a case is, and how it is checked, timed and scored."""
