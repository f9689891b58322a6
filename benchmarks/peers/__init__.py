"""The alternatives, as their own documentation has them used. They run in ``.venv-bench``."""
