"""Where the walkers go next. Nothing here knows of Scrapy or the network."""
