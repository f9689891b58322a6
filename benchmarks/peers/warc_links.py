"""``ARCHIVE OUT``: warcio and Scrapy's LinkExtractor, writing unlabelled links to JSON Lines."""

import json
import sys
from pathlib import Path

from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from warcio import ArchiveIterator

extractor = LinkExtractor(unique=False)
with Path(sys.argv[1]).open("rb") as archive, Path(sys.argv[2]).open("w") as out:
    for record in ArchiveIterator(archive):
        kind = record.rec_type == "response" and record.http_headers.get_header("Content-Type")
        if kind and "html" in kind:
            url, body = record.rec_headers["WARC-Target-URI"], record.content_stream().read()
            response = HtmlResponse(url, body=body, headers={"Content-Type": kind})
            links = [[link.url, link.text] for link in extractor.extract_links(response)]
            print(json.dumps({"source": url, "edges": links}), file=out)
