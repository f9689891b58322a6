"""Stack Exchange's data dump, as the pages and links of the site that it came from."""
