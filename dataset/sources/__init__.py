"""Pages that the user already holds: web archives and saved HTML files."""
