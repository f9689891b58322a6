"""One HTML file that shows a crawl, its graphs and a run, and takes corrections."""
