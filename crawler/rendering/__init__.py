"""Running a page's scripts in the user's own browser, where the HTML alone is a shell."""
