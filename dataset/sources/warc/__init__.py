"""WARC, ARC and WACZ files: from bytes to records, and from records to captures."""
