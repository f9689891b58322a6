"""A small generated Q&A site, for the demo and the tests."""
