"""``FOLDER``: lxml's ``iterparse`` over a dump's tables, doing nothing with the rows."""

import sys
from pathlib import Path

from lxml import etree

for table in sorted(Path(sys.argv[1]).glob("*.xml")):
    for _, row in etree.iterparse(table, tag="row"):
        row.clear()
        while row.getprevious() is not None:
            del row.getparent()[0]
