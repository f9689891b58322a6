"""What a search engineer asks of a site's links: depth, rank, citations, dead links, redirects."""
