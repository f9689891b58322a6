"""The questions that the app, the audit and the report ask of a crawl, answered by DuckDB."""
