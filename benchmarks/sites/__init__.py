"""Whole sites made with real programs, in which every link that a writer placed is known."""
