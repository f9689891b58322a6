"""From a crawl to graphs: merging, sampling, balancing, ranking and export."""
