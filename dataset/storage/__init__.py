"""Crawls and runs on disk."""
