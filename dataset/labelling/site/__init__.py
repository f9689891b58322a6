"""The site pass: what the pages of a site show only together."""
