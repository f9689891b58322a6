"""The default download handler: HTTP/1.1, read as leniently as a browser reads it.

Scrapy's own handlers refuse many responses that Chromium shows, such as one with a space in a
header's name or with two Content-Length lines. ``DOWNLOAD_HANDLERS`` still selects them.
"""
