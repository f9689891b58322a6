"""Find the URLs that a crawl tried or passed over."""

from dataset.graphs.sites import sites
from dataset.queries.database import Database, Row
from dataset.queries.links import holds, search_parameters

PAGE_SIZE = 50
_EXAMPLE_LINKS = 1_500
_TOP = 10


def find_pages(index: Database, words: str, start: int) -> tuple[list[Row], int]:
    """One screen of the pages whose URL or title holds every word, and how many there are.

    An exact match comes first, then the pages that were read.
    """
    conditions, parameters = ["true"], dict[str, str | None]()
    for number, word in enumerate(words.split()):
        name = f"word{number}"
        conditions.append(f"({holds('url', name)} OR {holds('title', name)})")
        parameters |= search_parameters(name, word)
    matches = f"FROM pages WHERE {' AND '.join(conditions)}"
    screen = f"""
        SELECT * {matches}
        ORDER BY coalesce(lower($words) IN (lower(url), lower(title)), false) DESC,
                 links IS NULL, id
        LIMIT {PAGE_SIZE} OFFSET $start"""
    rows = index.rows(screen, words=words, start=start, **parameters)
    return rows, index.value(f"SELECT count(*) {matches}", **parameters)


def get_page(index: Database, url: str) -> Row | None:
    """The row of ``pages/`` that stands for a URL. A target that was never met has only a URL."""
    rows = index.rows(
        """SELECT pages.* REPLACE (coalesce(pages.url, $url) AS url)
           FROM url_pages LEFT JOIN pages ON pages.id = page
           WHERE url_pages.id = (SELECT id FROM urls WHERE value = $url)""",
        url=url,
    )
    return rows[0] if rows else None


def example_pages(index: Database, size: int) -> list[Row]:
    """Some pages of a modest size, the same each time. Short ones with every role come first."""
    return index.rows(
        f"""FROM pages WHERE links BETWEEN 1 AND {_EXAMPLE_LINKS}
            ORDER BY suggestion > 0 DESC, action > 0 DESC, links // 100, md5(url)
            LIMIT $size""",
        size=size,
    )


def most_suggested(index: Database) -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    """The sites and the pages, crawled or not, that writers link to from the most pages."""
    cited = index.run("""
        SELECT value AS url, pages FROM urls JOIN (
            SELECT reached.merged AS id, count(DISTINCT origin.merged) AS pages
            FROM links
            JOIN url_pages reached ON reached.id = target
            JOIN url_pages origin ON origin.id = source
            WHERE role = 'suggestion' AND reached.web AND reached.merged != origin.merged
            GROUP BY ALL
        ) USING (id)""")
    cited = cited.append_column("site", sites(cited["url"].combine_chunks()).dictionary_decode())

    def top(column: str) -> list[tuple[str, int]]:
        sql = f"""SELECT {column} AS name, sum(pages)::BIGINT AS pages FROM cited
                  GROUP BY name ORDER BY pages DESC, name LIMIT {_TOP}"""
        return [(row["name"], row["pages"]) for row in index.rows(sql, cited=cited)]

    return top("site"), top("url")
