"""Plumbing that all three packages use: errors, the console, files and processes."""
