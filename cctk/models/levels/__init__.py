"""Models that give a comment a level. For binary labels the levels are 0 and 1."""
