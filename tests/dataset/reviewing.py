"""A small blog, and a browser, for the tests of the audit, the report and the review app."""

import csv
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.support import dataset, prose, record

SITE = "https://blog.example"
POSTS = 60
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def templated(title, body):
    """A page with three links in its menu and one action in its footer."""
    return (
        f"<title>{title}</title><nav class=menu><a href=/>Home</a><a href=/post/0>First</a>"
        f"<a href=/post/1>Second</a></nav><main>{body}</main>"
        "<footer><a href=mailto:me@blog.example>Write to me</a></footer>"
    )


def blog():
    """Each post has five links, and its writer cites the next post. The home page has four."""
    posts = {
        f"/post/{n}": templated(f"Post number {n}", prose(f"/post/{(n + 1) % POSTS}"))
        for n in range(POSTS)
    }
    return {"/": templated("Front page", "Welcome")} | posts


def ingest(folder, pages, *options):
    """Make a crawl of paths on ``SITE``. Each has HTML, a status, or ``(301, location)``."""
    records = []
    for path, answer in pages.items():
        if isinstance(answer, str):
            records.append(record(SITE + path, answer))
        elif isinstance(answer, int):
            records.append(record(SITE + path, "", answer))
        else:
            records.append(record(SITE + path, "", answer[0], {"Location": answer[1]}))
    (archive := folder / "site.warc.gz").write_bytes(b"".join(records))
    dataset("ingest", archive, "--out", folder / "crawl", *fixed_roles(folder), *options)
    return folder / "crawl"


def fixed_roles(folder):
    """The option under which every link of an article is a suggestion, however it repeats."""
    (rules := folder / "articles.toml").write_text("[[rule]]\ncss = 'article'\nrole = 'suggestion'")
    return ["--rules", rules]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=OFFLINE)


@contextmanager
def window(browser):
    """A browser context, in which no script may fail."""
    context, errors = browser.new_context(), []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    context.close()
    assert not errors
