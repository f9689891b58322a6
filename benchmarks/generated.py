"""Generated inputs of any size. Their figures say how fast we are, never how accurate."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dataset.roles import ROLES
from dataset.storage.crawl import Crawl
from dataset.storage.links import LINKS
from dataset.storage.manifest import Manifest
from dataset.storage.pages import PAGES
from dataset.storage.writing import writing
from dataset.tables.writing import table_writer

LINKS_PER_PAGE = 100
PAGES_PER_SITE = 1_000


def joined(*parts: object) -> pa.Array:
    text = [part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts]
    return pc.binary_join_element_wise(*text, "")


def page_urls(pages: np.ndarray, ending: object = "") -> pa.Array:
    site = pages // PAGES_PER_SITE
    return joined(
        "https://site", site, ".example/articles/", pages, "/a-page-about-something", ending
    )


def links_of(pages: np.ndarray, total: int, rng: np.random.Generator) -> dict[str, pa.Array]:
    """Each page has a menu, links within its site, citations anywhere, and a few actions."""
    source = np.repeat(pages, LINKS_PER_PAGE)
    slot = np.tile(np.arange(LINKS_PER_PAGE), len(pages))
    role = np.digitize(slot, (80, 92))
    home = source // PAGES_PER_SITE * PAGES_PER_SITE
    target = np.select(
        [slot < 20, role == 0, role == 1],
        [
            home + slot,
            home + rng.integers(PAGES_PER_SITE, size=len(slot)),
            3 * total * rng.random(len(slot)) ** 2,
        ],
        source,
    ).astype(np.int64)
    ending = pa.array(["", *(f"?action=edit&section={n}" for n in range(8))]).take(
        (slot - 91).clip(0)
    )
    return {
        "source": page_urls(source),
        "position": pa.array(slot, pa.int32()),
        "target": page_urls(target, ending),
        "role": pa.array(ROLES).take(role),
    }


def write_edges(path: Path, edges: int) -> Path:
    total, rng = edges // LINKS_PER_PAGE, np.random.default_rng(0)
    schema = pa.schema([(name, pa.string()) for name in ("source", "target", "role")])
    with table_writer(path, schema) as write:
        for pages in np.array_split(np.arange(total), total // 5_000 + 1):
            write(pa.table(links_of(pages, total, rng)).select(schema.names))
    return path


def write_crawl(folder: Path, links: int) -> Path:
    total, rng, crawl = links // LINKS_PER_PAGE, np.random.default_rng(0), Crawl(folder)
    with writing(crawl, Manifest("ingest", {"generated": links})):
        for part, pages in enumerate(np.array_split(np.arange(total), total // 300 + 1)):
            columns = links_of(pages, total, rng)
            columns |= {"href": columns["target"], "text": joined("link ", columns["position"])}
            same = {
                "rule": "template",
                "confidence": 0.9,
                "region": "main",
                "rel": "",
                "nofollow": False,
            }
            columns |= {
                name: pa.repeat(value, len(columns["role"])) for name, value in same.items()
            }
            site = np.repeat(pages // PAGES_PER_SITE, LINKS_PER_PAGE)
            part_of_page = columns["position"].to_numpy() // 4
            columns["slot"] = joined("site", site, ".example main div.part", part_of_page, " a")
            columns["confidence"] = pa.array(1 - rng.random(len(site), np.float32) ** 8 / 2)
            counts = dict(zip(("links", *ROLES), (LINKS_PER_PAGE, 80, 12, 8), strict=True))
            rows = [
                {"url": url, "status": 200, "title": f"About {url[-32:]}", **counts}
                for url in page_urls(pages).to_pylist()
            ]
            tables = {
                "links": pa.table(
                    {
                        field.name: columns.get(field.name, pa.nulls(len(columns["role"])))
                        for field in LINKS
                    },
                    schema=LINKS,
                ),
                "pages": pa.Table.from_pylist(rows, PAGES),
            }
            crawl.commit(f"{part:07}", tables)
    return folder
