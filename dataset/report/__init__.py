"""One read-only HTML file on a crawl, and the templates and styles that the review app shares."""
