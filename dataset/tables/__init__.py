"""The tables and their files: crawls, edge lists and label files."""
