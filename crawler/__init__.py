"""The Scrapy project: biased random walks over live sites and archives."""
