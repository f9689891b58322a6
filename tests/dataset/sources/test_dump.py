import pickle
import re
from collections import Counter
from functools import partial
from random import Random
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import py7zr
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.dumps import SITE as GENERATED
from benchmarks.dumps import write_dump
from dataset import InputError, label_page
from dataset.sources.dump import rows, sorting
from dataset.sources.dump.attributes import Columns, parse, split
from dataset.sources.dump.site import question_path
from dataset.sources.dump.written import links_in_comment, links_in_post
from dataset.sources.kept import KeptPages
from tests.support import dataset

HOST = "baking.stackexchange.com"
SITE = f"https://{HOST}"
RYE, OVEN, LATE = (
    f"{SITE}/questions/{path}" for path in ("1/why-is-rye-sticky", "3/c-ovens-2", "5/rye-again")
)


def row(year=2015, **values):
    values["CreationDate"] = f"{year}-12-31T23:59:59.999"
    entities = {'"': "&quot;", "\n": "&#xA;"}
    return (
        "  <row " + "".join(f'{k}="{escape(str(v), entities)}" ' for k, v in values.items()) + "/>"
    )


def anchors(*hrefs):
    return "".join(f'<p><a href="{href}" rel="nofollow">see\nthis</a></p>' for href in hrefs)


FORMS = ["/q/1", f"http://{HOST}/q/1/7", f"//www.{HOST}/a/2", f"{SITE}/questions/1/old/2?x=1#2"]
TABLES = {
    "Posts": [
        row(
            Id=1,
            PostTypeId=1,
            Title="Why is rye sticky?",
            Tags="<rye><c#>",
            OwnerUserId=7,
            Body="<p>",
        ),
        row(
            Id=2,
            PostTypeId=2,
            ParentId=1,
            OwnerUserId=8,
            LastEditorUserId=7,
            LastEditDate="2019-01-01T00:00:00.000",
            Body=anchors("https://example.org/?a=1&amp;b=2", "/q/5", "/q/99", "/users/7/ada")
            + '<code>&lt;a href="https://example.org/code"&gt;</code>',
        ),
        row(Id=3, PostTypeId=1, Title="C# ovens (2)", Tags="|c#|", Body=anchors(*FORMS)),
        row(Id=4, PostTypeId=5, Body=anchors("https://example.org/wiki")),
        row(2018, Id=5, PostTypeId=1, Title="Rye, again", Tags="<new>", OwnerUserId=9, Body="<p>"),
        row(Id=6, PostTypeId=2, ParentId=77, Body=anchors("https://example.org/orphan")),
    ],
    "Comments": [
        row(Id=1, PostId=2, UserId=10, Text=f"See [ovens]({SITE}/q/3), https://example.org/c."),
        row(2018, Id=2, PostId=1, UserDisplayName="Grace", Text="https://example.org/later"),
    ],
    "PostLinks": [
        row(Id=1, PostId=3, RelatedPostId=1, LinkTypeId=1),
        row(Id=2, PostId=2, RelatedPostId=3, LinkTypeId=1),
        row(2018, Id=3, PostId=5, RelatedPostId=1, LinkTypeId=3),
    ],
    "Users": [row(Id=7, DisplayName="Lovelace", Location="Marylebone")],
}


def xml(name, lines):
    head = f'\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n<{name.lower()}>'
    return "\r\n".join([head, *lines, f"</{name.lower()}>"])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / HOST).mkdir()
    for name, lines in TABLES.items():
        (tmp_path / HOST / f"{name}.xml").write_bytes(xml(name, lines).encode())
    return tmp_path / HOST


def pack(path, files, method=py7zr.FILTER_LZMA2):
    options = {"preset": 1} if method == py7zr.FILTER_LZMA2 else {}
    with py7zr.SevenZipFile(path, "w", filters=[{"id": method, **options}]) as archive:
        for file in sorted(files):
            archive.write(file, file.name)
    return path


def of_rule(result, *rules):
    return [(link["source"], link["target"]) for link in result.links if link["rule"] in rules]


def test_the_suggestions_are_the_links_that_writers_placed(folder, ingest):
    links = ingest(folder).links
    suggestions = [link for link in links if link["role"] == "suggestion"]
    assert [
        (link["source"], link["rule"], link["target"], link["nofollow"]) for link in suggestions
    ] == [
        (RYE, "dump-comment", "https://example.org/later", True),
        (RYE, "dump-answer", "https://example.org/?a=1&b=2", True),
        (RYE, "dump-answer", LATE, True),
        (RYE, "dump-answer", f"{SITE}/questions/99", True),
        (RYE, "dump-answer", f"{SITE}/users/7", True),
        (RYE, "dump-comment", OVEN, False),
        (RYE, "dump-comment", "https://example.org/c", True),
        *[(OVEN, "dump-question", RYE, True)] * 4,
        (LATE, "dump-duplicate-notice", RYE, False),
    ]
    assert [(link["href"], link["text"]) for link in suggestions[7:11]] == [
        (href, "see this") for href in FORMS
    ]
    assert all(
        link["rule"].startswith("reconstructed-") for link in links if link not in suggestions
    )


def test_the_template_is_rebuilt_from_the_relations(folder, ingest):
    result = ingest(folder)
    tags = [f"{SITE}/questions/tagged/{tag}" for tag in ("c%23", "new", "rye")]
    users = [f"{SITE}/users/{user}" for user in (7, 8, 9, 10)]
    assert set(result.pages) == {RYE, OVEN, LATE, *tags, *users} | {
        SITE + path for path in ("/", "/questions", "/tags", "/users")
    }
    assert of_rule(result, "reconstructed-linked") == [
        (RYE, OVEN),
        (RYE, LATE),
        (OVEN, RYE),
        (LATE, RYE),
    ]
    assert of_rule(result, "reconstructed-author", "reconstructed-commenter") == [
        *((RYE, users[index]) for index in (0, 0, 1, 3)),
        (LATE, users[2]),
    ]
    listed = of_rule(result, "reconstructed-list")
    for source, targets in {
        f"{SITE}/questions": [LATE, OVEN, RYE],
        f"{SITE}/tags": tags,
        f"{SITE}/users": users,
        tags[0]: [OVEN, RYE],
        users[3]: [RYE],
    }.items():
        assert [target for own, target in listed if own == source] == targets
    actions = {link["href"] for link in result.links if link["role"] == "action"}
    assert {"/q/1", "/a/2", "/posts/2/edit", "/questions/ask", "/feeds/question/3", "#"} < actions
    for url, page in result.pages.items():
        own = [link for link in result.links if link["source"] == url]
        assert [link["position"] for link in own] == list(range(page["links"]))
        assert page["suggestion"] == sum(link["role"] == "suggestion" for link in own)
    assert list(result.summary["left_out"].values()) == [1, 1, 1]  # Users.xml, the wiki, the orphan
    assert not list(result.crawl.glob(".linkroles*"))
    assert not re.search("Lovelace|Marylebone|Grace", repr(result))
    assert KeptPages(str(result.crawl)).get(RYE) is None


def test_until_leaves_out_what_was_created_after_that_day(folder, ingest):
    result = ingest(folder, "--until", "2015-12-31")
    assert {RYE, OVEN} < set(result.pages)
    assert not re.search(
        "rye-again|tagged/new|users/9|later|revisions", repr((result.pages, result.links))
    )
    assert result.summary["left_out"]["posts created after 2015-12-31"] == 1
    assert "1 posts were edited after" in result.summary["problems"][0]
    with pytest.raises(InputError, match="5 posts created after"):
        ingest(folder, "--until", "2015-12-30")


def test_every_packaging_gives_the_same_crawl(folder, ingest, tmp_path):
    expected = ingest(folder).links
    files = list(folder.iterdir())
    (apart := tmp_path / "apart").mkdir()
    archives = [
        pack(apart / f"{HOST}-{file.stem}.7z", [file], py7zr.FILTER_BZIP2) for file in files
    ]
    assert ingest(pack(tmp_path / f"{HOST}.7z", files)).links == expected
    assert ingest(*archives).links == ingest(apart).links == expected
    for file in files:
        text = re.sub('="([^"]*)"', r" = '\1'", file.read_text().partition("?>")[2])
        file.write_text(text.replace("<row ", "<row \n"), "utf-16")
    renamed = folder.rename(tmp_path / "xml")
    assert ingest(renamed, "--base", SITE).links == expected
    with pytest.raises(InputError, match="--base"):
        ingest(renamed)
    with pytest.raises(InputError, match=r"no Posts\.xml"):
        ingest(apart / f"{HOST}-Comments.7z")


def test_a_feed_named_like_a_table_is_no_dump(ingest, tmp_path):
    (tmp_path / "posts.xml").write_text("<rss></rss>")
    (tmp_path / "index.html").write_text('<a href="/a">')
    assert list(ingest(tmp_path, "--base", SITE).pages) == [f"{SITE}/", f"{SITE}/index.html"]


def test_the_card_says_what_is_reconstructed_and_whose_it_is(folder, ingest, tmp_path):
    dataset("build", ingest(folder).crawl, "--out", tmp_path / "graphs")
    card = (tmp_path / "graphs/README.md").read_text()
    assert all(words in card for words in ("reconstructed", "CC BY-SA", HOST))


@pytest.mark.parametrize(
    ("harm", "lost"),
    [
        (lambda line: line[:60], [OVEN]),
        (lambda line: line.replace('Id="3"', 'Id="x"'), [OVEN]),
        (lambda line: line.replace("<row", "????"), [OVEN]),
        (lambda line: line.replace("ovens", "\udcff"), [OVEN]),
    ],
)
def test_a_damaged_row_costs_only_itself(folder, ingest, harm, lost):
    lines = [harm(line) if "ovens" in line else line for line in TABLES["Posts"]]
    (folder / "Posts.xml").write_bytes(xml("Posts", lines).encode(errors="surrogateescape"))
    result = ingest(folder)
    assert [url for url in (RYE, OVEN, LATE) if url not in result.pages] == lost
    assert "Posts.xml is damaged at line 5 " in result.summary["problems"][0]


def test_a_table_or_an_archive_that_is_cut_short_gives_its_start(ingest, tmp_path):
    dump = write_dump(tmp_path, 1_000)
    whole = pack(tmp_path / f"{GENERATED}.7z", [dump / "Posts.xml"]).read_bytes()
    posts = (dump / "Posts.xml").read_bytes()
    middle = len(whole) // 2
    for path, content in [
        (tmp_path / f"{GENERATED}.7z", whole[:middle]),
        (tmp_path / f"{GENERATED}.7z", whole[:middle] + bytes(99) + whole[middle + 99 :]),
        (dump / "Posts.xml", posts[: len(posts) // 2]),
    ]:
        path.write_bytes(content)
        result = ingest(path)
        assert 50 < len(of_rule(result, "reconstructed-title")) < 300
        assert re.search(r"Posts\.xml is damaged at line \d+", " ".join(result.summary["problems"]))


def test_small_chunks_and_runs_give_the_same_pages(ingest, tmp_path, monkeypatch):
    dump = write_dump(tmp_path, 1_500, paragraphs=1)
    whole = ingest(dump)
    monkeypatch.setattr(sorting, "_RUN_ROWS", 500)
    monkeypatch.setattr(sorting, "_SAMPLED", 7)
    monkeypatch.setattr(rows, "_CHUNK_BYTES", 1)
    pieces = ingest(dump)
    assert len(list(pieces.crawl.glob("pages/*"))) > 20
    assert pieces.pages == whole.pages
    assert Counter(map(str, pieces.links)) == Counter(map(str, whole.links))

    questions = [url for url, _ in of_rule(whole, "reconstructed-title")]
    assert len(questions) == (dump / "Posts.xml").read_text().count('PostTypeId="1"')
    url, listed = f"https://{GENERATED}/questions", []
    while url:  # a reader who follows "next" sees every question, newest first
        own = [link for link in pieces.links if link["source"] == url]
        listed += [link["target"] for link in own if link["rule"] == "reconstructed-list"]
        url = next((link["target"] for link in own if link["rel"] == "next"), None)
    assert listed == questions[::-1]
    fifth = [link for link in pieces.links if link["source"].endswith("/questions?page=5")]
    last = str(-(-len(questions) // 50))
    assert [link["text"] for link in fifth[-8:]] == ["prev", "1", "3", "4", "6", "7", last, "next"]
    assert {target for _, target in of_rule(pieces, "reconstructed-pagination")} < set(pieces.pages)


def as_workers_would(function, jobs):
    return (pickle.loads(pickle.dumps(partial(function, job)))() for job in jobs)


@pytest.mark.parametrize("skew", [1, 4, 50])
def test_the_external_sort_is_stable_and_its_runs_are_small(tmp_path, monkeypatch, skew):
    monkeypatch.setattr(sorting, "_RUN_ROWS", 100)
    keys = (np.random.default_rng(0).random(3_000) ** skew * 500).astype(np.int64) - 1
    table = pa.table({"key": keys, "order": np.arange(len(keys))})
    sort = sorting.ExternalSort(tmp_path / "rows")
    for start in range(0, len(keys), 70):
        sort.add(table.slice(start, 70))
    runs = [run.read_sorted() for run in sort.runs(as_workers_would, slicing=True)]
    assert max(map(len, runs)) <= 100
    assert pa.concat_tables(runs)["order"].to_pylist() == np.argsort(keys, kind="stable").tolist()


PIECES = [
    "<a ",
    '<A href="x">',
    "</a>",
    "&",
    "&amp;",
    "&lt;a ",
    '"',
    "'",
    "\n",
    "\t",
    "é",
    ";a ",
    "/>",
    "b",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@given(
    st.lists(
        st.fixed_dictionaries({}, optional={"Text": TEXTS, "Body": TEXTS}), min_size=1, max_size=4
    )
)
def test_splitting_rows_gives_what_the_parser_gives(values):
    columns = Columns(["Id"], ["Text"], ["Body"])
    text = "\n".join(row(Id=n, **own) for n, own in enumerate(values)).replace("\t", "&#x9;")
    fast, plain = (read(text.encode(), columns).to_pydict() for read in (split, parse))
    for table in (fast, plain):
        table["Body"] = [list(links_in_post(body or "")) for body in table["Body"]]
    assert fast == plain


def test_splitting_never_accepts_other_rows_than_the_parser_reads():
    rng, columns = Random(0), Columns(["Id"], ["Title"])
    lines = "\n".join(row(Id=n, Title=f"a {n}") for n in range(4))
    for _ in range(300):
        start = rng.randrange(len(lines))
        text = (
            lines[:start]
            + rng.choice(["", '"', "<", " ", "x", "\n", quoteattr('"')])
            + lines[start + rng.randrange(70) :]
        )
        if (fast := split(text.encode(), columns)) is not None:
            assert fast == parse(text.encode(), columns), text


def test_a_posts_links_are_those_that_a_browser_sees():
    body = (
        '<p><a href="/a?b=1&copy=2&amp;c" rel="nofollow noreferrer">x &lt; <b>y</b></a>'
        "<A title='>' HREF=/b>two\n words</A><a name=top>no</a><abbr>no</abbr>"
        '<a href="/c"><img src="/c" alt="a loaf"></a><a href="/d">open<a href="/e">last'
    )
    page = label_page(body, SITE)
    assert list(links_in_post(body)) == list(zip(page.href, page.text, page.rel, strict=True))
    assert len(page) == 5


@pytest.mark.parametrize(
    ("text", "hrefs"),
    [
        (
            "(see https://example.org/a_(b)), or http://example.org/c?d=1.",
            ["https://example.org/a_(b)", "http://example.org/c?d=1"],
        ),
        (
            '[a [1]](https://example.org/a_(b) "title") <https://example.org/c>',
            ["https://example.org/a_(b)", "https://example.org/c"],
        ),
        ("`curl http://localhost/` and a[i](j) and [x](javascript:y)", []),
        ("[tag:c++], see [ask]", ["/questions/tagged/c%2b%2b", "/help/how-to-ask"]),
    ],
)
def test_a_comments_links(text, hrefs):
    assert [link.href for link in links_in_comment(text)] == hrefs


def test_a_slug():
    assert question_path(7, " What's a/b_c, in Café?! ") == "/questions/7/whats-a-b-c-in-cafe"
    assert question_path(7, "Почему?") == "/questions/7"


def test_the_real_dump(reference, ingest):
    result = ingest(reference / "dumps/quantumcomputing.stackexchange.com.7z")
    rules = Counter(link["rule"] for link in result.links)
    assert (rules["reconstructed-title"], rules["reconstructed-share"]) == (612, 612 + 1_060)
    assert rules["dump-question"] + rules["dump-answer"] == 3_073  # lxml.html's, less one bad URL
    cited = [
        link
        for link in result.links
        if re.search(r"computing\.\w+\.com/questions/\d+/.", link["href"])
        and link["role"] == "suggestion"
    ]
    same_slug = sum(link["href"].startswith(link["target"]) for link in cited)
    assert same_slug > 0.8 * len(cited) > 100  # the rest were renamed since
    assert not result.summary["problems"]
