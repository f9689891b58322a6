"""``python -m benchmarks.dumps [POSTS... | pages]``: Stack Exchange's data dump.

With numbers, it ingests generated dumps of so many posts beside lxml's ``iterparse``. With
``pages``, it compares a real dump's question pages with saved ones. With neither, it does both.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from xml.sax.saxutils import escape

import pyarrow.parquet as pq

from benchmarks.harness import figures, measure, reference_data
from dataset.common import console
from dataset.roles import NAVIGATION, ROLES, SUGGESTION
from dataset.sources.inputs import find_inputs

SITE = "generated.stackexchange.com"
SIZES = (50_000, 500_000, 5_000_000)
STACK_OVERFLOW_POSTS = 60_000_000
YEARS = range(2016, 2021)  # round the reference dump's 2018

_WORDS = "the a of loop value returns when list type index function error string file each call why"
_KINDS = {
    "tag": r"/questions/tagged/",
    "user": r"/users/-?\d",
    "question, listed by the site": r"/(q|questions)/\d",
    "revisions": r"/posts/\d+/revisions",
}


def write_dump(folder: Path, posts: int, paragraphs: int = 4) -> Path:
    """A dump in about Stack Overflow's proportions: 1.5 answers a question, 1.5 comments a post."""
    rng, words = Random(0), _WORDS.split()
    sentences = [" ".join(rng.choices(words, k=25)) for _ in range(1_000)]
    prose = [_value(f"<p>{text}, as in <code>x[i] &lt; n</code>.</p>\n\n") for text in sentences]
    (folder := folder / SITE).mkdir(parents=True)
    tables = {
        name: (folder / f"{name}.xml").open("w") for name in ("Posts", "Comments", "PostLinks")
    }
    for name, file in tables.items():
        file.write(f'<?xml version="1.0" encoding="utf-8"?>\n<{name.lower()}>\n')
    questions, comments = [], 0

    def dated(post: int) -> str:
        return f'CreationDate="{2010 + post * 10 // posts}-06-01T12:00:00.000"'

    def user() -> int:
        return int(posts / 8 * rng.random() ** 3) + 1

    def link(post: int) -> str:
        if rng.random() < 0.8 or not questions:
            return f"https://docs{rng.randrange(500)}.example/page/{rng.randrange(posts)}"
        other = rng.choice(questions)
        row = f'Id="{post}" {dated(post)} PostId="{post}" RelatedPostId="{other}" LinkTypeId="1"'
        tables["PostLinks"].write(f"  <row {row} />\n")
        return f"https://{SITE}/q/{other}/1"

    for post in range(1, posts + 1):
        body = "".join(rng.choices(prose, k=paragraphs))
        if rng.random() < 0.6:
            body += _value(f'<p>See <a href="{link(post)}" rel="nofollow noreferrer">this</a>.</p>')
        row = f'{dated(post)} Score="1" Body="{body}" OwnerUserId="{user()}"'
        if rng.random() < 0.35:
            row += f' LastEditorUserId="{user()}" {dated(post).replace("Creation", "LastEdit")}'
        if rng.random() < 0.4 or not questions:
            tags = "".join(f"<tag{int(30_000 * rng.random() ** 8)}>" for _ in range(3))
            title = " ".join(rng.choices(words, k=10))
            row = f'PostTypeId="1" {row} ViewCount="9" Title="{title}?" Tags="{_value(tags)}"'
            questions.append(post)
        else:
            row = f'PostTypeId="2" ParentId="{rng.choice(questions[-200:])}" {row}'
        tables["Posts"].write(f'  <row Id="{post}" {row} ContentLicense="CC BY-SA 4.0" />\n')
        for _ in range(rng.randrange(4)):
            comments += 1
            text = rng.choice(sentences) + (f" {link(post)}" if rng.random() < 0.1 else "")
            row = f'PostId="{post}" Score="0" Text="{text}" {dated(post)} UserId="{user()}"'
            tables["Comments"].write(f'  <row Id="{comments}" {row} />\n')
    for name, file in tables.items():
        with file:
            file.write(f"</{name.lower()}>")
    return folder


def _value(text: str) -> str:
    return escape(text, {'"': "&quot;", "\n": "&#xA;"})


def speed_and_memory(sizes: list[int]) -> None:
    """Whole processes, start-up included. Memory is that of the largest process."""
    rows = []
    for posts in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            dump = write_dump(Path(scratch), posts)
            megabytes = sum(path.stat().st_size for path in dump.iterdir()) >> 20
            plain = measure("-m", "benchmarks.peers.lxml_rows", dump).seconds
            ours = measure("-m", "dataset", "ingest", dump, "--out", Path(scratch, "crawl"))
        rows.append((posts, megabytes, plain, ours.seconds, ours.seconds / plain, ours.megabytes))
    header = ["posts", "XML, MiB", "iterparse, s", "ingest, s", "ratio", "peak MiB"]
    console.print_table("Generated dumps", header, rows)
    minutes = ours.seconds / posts * STACK_OVERFLOW_POSTS / 60
    print(f"At the last rate, {STACK_OVERFLOW_POSTS:,} posts take {minutes:.0f} minutes.")


def kinds_of_link(crawl: Path, pages: set[str] | None = None) -> tuple[Counter[str], int]:
    """The links of a crawl's question pages by kind, and how many pages those are."""
    kinds, sources = Counter[str](), set()
    for link in pq.read_table(crawl / "links").to_pylist():
        source, role = link["source"], link["role"]
        if re.search(r"/questions/\d", source) and (pages is None or source in pages):
            sources.add(source)
            kinds[role] += 1
            kinds[f"{role}: {_kind(link)}"] += 1
    return kinds, len(sources)


def _kind(link: dict[str, str]) -> str:
    source, target = link["source"], link["target"]
    is_own = target.split("/")[2:3] == source.split("/")[2:3]
    if link["role"] == SUGGESTION:
        return "on the site" if is_own else "elsewhere"
    if link["role"] != NAVIGATION:
        if re.search(r"/(q|a)/\d|/edit", link["href"]):
            return "share, edit"
        return "script" if link["href"].startswith(("#", "javascript:")) else "other"
    if not is_own:
        return "other sites"
    if target.partition("?")[0] == source:
        return "own page, answer tabs"
    return next((kind for kind, path in _KINDS.items() if re.search(path, target)), "menu, other")


def beside_saved_pages() -> None:
    """The saved pages' roles are the labeller's. A page's year is that of its copyright line."""
    saved = reference_data() / "pages" / "stackexchange.warc.gz"
    dump = next((reference_data() / "dumps").glob("*.7z"))
    of_those_years = {
        page.url
        for page in find_inputs([str(saved)]).captures(print)
        for year in re.findall(
            r"(?:&#169;|&copy;|©) ?(20\d\d)", page.body.decode(errors="replace")
        )[-1:]
        if int(year) in YEARS
    }
    with tempfile.TemporaryDirectory() as scratch:
        counts = []
        for name, pages in ((saved, of_those_years), (dump, None)):
            figures("-m", "dataset", "ingest", name, "--out", crawl := Path(scratch, name.name))
            counts.append(kinds_of_link(crawl, pages))
    rows = [[kind] for kind in sorted({*counts[0][0], *counts[1][0]})]
    for kinds, pages in counts:
        total = sum(kinds[role] for role in ROLES)
        rows = [[*row, kinds[row[0]] / pages, 100 * kinds[row[0]] / total] for row in rows]
    title = f"Links a question page: {counts[0][1]} saved pages, {counts[1][1]} of the dump"
    console.print_table(title, ["kind", "saved", "%", "dump", "%"], rows)


if __name__ == "__main__":
    if sys.argv[1:] != ["pages"]:
        speed_and_memory([int(size) for size in sys.argv[1:] or SIZES])
    if sys.argv[1:] in ([], ["pages"]):
        beside_saved_pages()
