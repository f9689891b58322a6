import base64
import bz2
import gzip
import hashlib
import lzma
import zipfile
import zlib
from random import Random

import brotli
import pytest

from dataset import InputError
from dataset.sources.inputs import find_inputs
from dataset.sources.kept import KeptPages, kept_pages
from dataset.sources.store import CaptureStore
from dataset.sources.warc.compression import zstd
from tests.dataset.sources.records import HTML, SITE, http, package, page, record

BODY = page("/a", "/b", "/c").encode()
TARGETS = [f"{SITE}/{name}" for name in "abc"]
SHA1 = hashlib.sha1(BODY).digest()
BASE32 = f"sha1:{base64.b32encode(SHA1).decode()}"
NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"
RECORDS = [record(f"/{n}", http(page(f"/from{n}"))) for n in range(3)]


@pytest.fixture
def write(tmp_path):
    def write(*records, name="a.warc"):
        (tmp_path / name).write_bytes(b"".join(records))
        return tmp_path / name

    return write


def chunked(body):
    return b"5;x=1\r\n%s\r\n%X\r\n%s\r\n0\r\nA: b\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


def with_dictionary(records, *, compressed):
    samples = [record(f"/{n}", http(page(*map(str, range(n, n + 9))))) for n in range(200)]
    dictionary = zstd.train_dict(samples, 2_000)
    stored = zstd.compress(dictionary.dict_content) if compressed else dictionary.dict_content
    frames = b"".join(zstd.compress(one, zstd_dict=dictionary) for one in records)
    return b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + frames


def in_pieces(compress, records, size=70):
    data = b"".join(records)
    return b"".join(compress(data[start : start + size]) for start in range(0, len(data), size))


CONTAINERS = {
    "plain": b"".join,
    "gzip": lambda records: b"".join(map(gzip.compress, records)),
    "gzip, padded": lambda records: b"".join(gzip.compress(one) + bytes(9) for one in records),
    "gzip, whole": lambda records: gzip.compress(b"".join(records)),
    "gzip, in pieces": lambda records: in_pieces(gzip.compress, records),
    "bzip2": lambda records: bz2.compress(b"".join(records)),
    "xz": lambda records: lzma.compress(b"".join(records), preset=0),
    "zstd": lambda records: b"".join(map(zstd.compress, records)),
    "zstd, in pieces": lambda records: in_pieces(zstd.compress, records),
    "zstd, extension frames": lambda records: b"".join(
        b"\x50\x2a\x4d\x18\2\0\0\0hi" + zstd.compress(one) for one in records
    ),
    "zstd, dictionary": lambda records: with_dictionary(records, compressed=False),
    "zstd, compressed dictionary": lambda records: with_dictionary(records, compressed=True),
    "wacz": lambda records: package({"archive/a.warc.gz": CONTAINERS["gzip"](records)}),
    "wacz, deflated": lambda records: package(
        {"archive/A.WARC": b"".join(records)}, zipfile.ZIP_DEFLATED
    ),
    "wacz of wacz": lambda records: package(
        {"1.wacz": CONTAINERS["wacz"](records[:1]), "2.wacz": CONTAINERS["wacz"](records[1:])}
    ),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_each_container_gives_its_pages_and_finds_them_again(write, ingest, container):
    result = ingest(write(CONTAINERS[container](RECORDS), name="any name"))
    assert [link["target"] for link in result.links] == [f"{SITE}/from{n}" for n in range(3)]
    assert not result.summary["problems"]
    kept = KeptPages(str(result.crawl))
    for n in (2, 0, 1):
        assert kept.get(f"{SITE}/{n}").body.decode() == page(f"/from{n}")


@pytest.mark.parametrize(
    "block",
    [
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early\r\nLink: </x>\r\n\r\n" + http(BODY),
        b"HTTP/2 200\ncontent-type:\n text/html\n\n" + BODY,
        BODY,  # HTTP/0.9
        http(chunked(BODY), HTML, "Transfer-Encoding: Chunked", "Content-Length: 9999"),
        http(chunked(gzip.compress(BODY)), HTML, "Transfer-Encoding: gzip, chunked"),
        http(zstd.compress(BODY), HTML, "Content-Encoding: zstd"),
        http(zlib.compress(BODY)[2:-4], HTML, "Content-Encoding: deflate"),
        http(brotli.compress(gzip.compress(BODY)), HTML, "Content-Encoding: x-gzip, br"),
        http(
            brotli.compress(gzip.compress(BODY)),
            HTML,
            "Content-Encoding: gzip",
            "Content-Encoding: br",
        ),
        http(BODY, HTML, "Content-Encoding: br"),
        http(BODY, HTML, "Content-Encoding: identity"),
        http(BODY + b"</html>\n", HTML, "Content-Length: 9999"),
        http(
            BODY, HTML, f"Content-Range: bytes 0-{len(BODY) - 1}/{len(BODY)}", status="206 Partial"
        ),
    ],
    ids=range(13),
)
def test_all_that_http_allows_gives_the_whole_page(write, block):
    (capture,) = find_inputs([str(write(record("/", block)))]).captures(pytest.fail)
    assert (capture.status, capture.skipped, capture.partial) == (200, None, False)
    assert capture.body.startswith(BODY)
    assert capture.captured == "2020-01-01T00:00:00Z"


LONG = page(*(f"/{n * 7919}" for n in range(400))).encode()
LESSER = {
    "marked": record("/", http(BODY[:45]), Truncated="length"),
    "short": record("/", http(BODY[:45], HTML, f"Content-Length: {len(BODY)}")),
    "chunks": record("/", http(chunked(LONG)[:900], HTML, "Transfer-Encoding: chunked")),
    "gzip": record("/", http(gzip.compress(LONG)[:900], HTML, "Content-Encoding: gzip")),
    "range": record("/", http(BODY[:45], HTML, "Content-Range: bytes 0-44/99", status="206 Part")),
    "segment": record("/", http(BODY[:45]), Segment_Number=1),
    "later range": record("/", http(BODY, HTML, "Content-Range: bytes 9-53/99", status="206 Part")),
    "head": record("/", http(b"", HTML, "Content-Length: 99")),
    "head, asked first": record("/", b"HEAD / HTTP/1.1\r\n\r\n", "request") + record("/", http()),
    "empty": record("/", http()),
    "post": record("/", http(page("/thanks"))) + record("/", b"POST / HTTP/1.1\r\n\r\n", "request"),
    "redirect": record("/", http(b"", "Location: /log-in", status="302 Found")),
    "refresh": record("/", http('<meta http-equiv="refresh" content="0; url=/wait">')),
    "outage": record("/", http(page("/status"), status="503 Busy")),
    "no status": record("/", b"\0\1\2"),
}


@pytest.mark.parametrize("kind", list(LESSER)[:6])
def test_a_page_that_is_partly_there_is_marked(write, ingest, kind):
    (row,) = ingest(write(LESSER[kind])).pages.values()
    assert row["partial"]
    assert 0 < row["links"] < 400


@pytest.mark.parametrize("kind", LESSER)
def test_the_best_capture_wins_wherever_it_stands(write, ingest, kind):
    lesser, whole = (
        write(LESSER[kind], name="1.warc"),
        write(record("/", http(BODY)), name="2.warc"),
    )
    together = write(LESSER[kind], record("/", http(BODY)), LESSER[kind], name="3.warc")
    for files in ([lesser, whole], [together]):
        result = ingest(*files)
        assert result.targets(f"{SITE}/") == TARGETS
        assert not result.pages[f"{SITE}/"]["partial"]
        assert KeptPages(str(result.crawl)).get(f"{SITE}/").body == BODY
    store = CaptureStore(find_inputs([str(together)]), pytest.fail)
    assert (store.get(f"{SITE}/").body, store.pages) == (BODY, [f"{SITE}/"])
    store.close()
    assert [kept.body for kept in kept_pages(str(together), [f"{SITE}/"])] == [BODY]


def test_of_two_partial_pages_the_longer_wins_and_of_two_errors_the_lasting(write, ingest):
    result = ingest(
        write(LESSER["marked"], record("/gone", http(status="503 Busy")), name="1.warc"),
        write(LESSER["gzip"], record("/gone", http(status="404 Gone")), name="2.warc"),
    )
    assert result.pages[f"{SITE}/"]["links"] == len(result.links) > 100
    assert result.pages[f"{SITE}/gone"]["status"] == 404
    assert result.summary["left_out"] == {"further captures of a URL": 2}
    assert "1 of the pages" in result.summary["problems"][0]


def test_a_request_belongs_to_the_response_that_it_names(write, ingest):
    post = record("/", b"POST / HTTP/1.1\r\n\r\n", "request", Concurrent_To="<urn:later>")
    later = record("/", http(page("/thanks")), Record_ID="<urn:later>")
    assert ingest(write(record("/", http(BODY)), post, later)).targets(f"{SITE}/") == TARGETS


@pytest.mark.parametrize(
    "reference",
    [
        {"Payload_Digest": BASE32},
        {"Payload_Digest": f"SHA-1:{SHA1.hex().upper()}"},
        {"Payload_Digest": f"sha256:{hashlib.sha256(BODY).hexdigest()}"},
        {"Refers_To": "<urn:original>"},
        {"Refers_To": "<urn:original>", "Payload_Digest": "sha1:UNKNOWN"},
        {"Refers_To": "<urn:other-revisit>"},
        {"Refers_To_Target_URI": f"<{SITE}/old>", "Refers_To_Date": "2021-01-01T00:00:00Z"},
    ],
    ids=str,
)
def test_a_revisit_finds_its_original_by_any_name_in_any_file(write, ingest, reference):
    revisit = record("/new", http(b"", HTML, "X-Robots-Tag: nofollow"), "revisit", **reference)
    originals = [
        record("/old", http(page("/earlier"))),
        record(
            "/old",
            http(chunked(BODY), HTML, "Transfer-Encoding: chunked", status="404 Gone"),
            Record_ID="<urn:original>",
            Date="2021-01-01T00:00:00.250Z",
        ),
        record("/old", b"", "revisit", Record_ID="<urn:other-revisit>", Payload_Digest=BASE32),
    ]
    files = [write(revisit, name="1.warc"), write(*originals, name="2.warc")]
    result = ingest(*files)
    assert result.targets(f"{SITE}/new") == TARGETS
    row = result.pages[f"{SITE}/new"]
    assert (row["status"], row["nofollow"], row["captured"][:4]) == (200, True, "2020")
    assert KeptPages(str(result.crawl)).get(f"{SITE}/new").body == BODY
    assert next(kept_pages(str(files[0].parent), [f"{SITE}/new"])).body == BODY


def test_a_revisit_keeps_its_own_status_unless_nothing_was_modified(write, ingest):
    same = {"Payload_Digest": BASE32}
    result = ingest(
        write(
            record("/", http(BODY), **same),
            record("/gone", http(status="404 Gone"), "revisit", **same),
            record("/moved", http(b"", "Location: /", status="301 Moved"), "revisit", **same),
            record("/bare", b"", "revisit", **same),
            record(
                "/lost",
                http(),
                "revisit",
                Payload_Digest="sha1:OTHER",
                Refers_To_Target_URI=f"{SITE}/",
            ),
            record(
                "/same",
                http(b"", "ETag: 1", status="304 Not Modified"),
                "revisit",
                Profile=NOT_MODIFIED,
                Refers_To_Target_URI=f"{SITE}/",
            ),
        )
    )
    rows = {
        url.removeprefix(SITE): (row["status"], row["links"], row["skipped"])
        for url, row in result.pages.items()
    }
    assert rows == {
        "/": (200, 3, None),
        "/gone": (404, None, "http-404"),
        "/moved": (301, None, None),
        "/bare": (200, 3, None),
        "/lost": (200, None, "revisit"),
        "/same": (200, 3, None),
    }


@pytest.mark.parametrize("cut", [5, 60])
def test_segments_are_joined_across_files_in_any_order(write, ingest, cut):
    block, origin = http(BODY), {"Segment_Origin_ID": "<urn:first>"}
    total = {"Segment_Total_Length": len(block)}
    segments = [
        record("/", block[90:], "continuation", Segment_Number=3, **origin, **total),
        record("/", block[:cut], Segment_Number=1, Record_ID="<urn:first>"),
        record("/", block[cut:90], "continuation", Segment_Number=2, **origin),
    ]
    result = ingest(*(write(one, name=f"{n}.warc") for n, one in enumerate(segments)))
    assert (result.targets(f"{SITE}/"), result.summary["problems"]) == (TARGETS, [])
    assert not result.pages[f"{SITE}/"]["partial"]
    assert KeptPages(str(result.crawl)).get(f"{SITE}/").body == BODY


@pytest.mark.parametrize("container", ["plain", "gzip", "gzip, whole", "zstd"])
@pytest.mark.parametrize(
    "harm",
    [
        lambda one: one[:-30],
        lambda one: one[:40],
        lambda one: one.replace(b"Content-Length: ", b"Content-Length: 1"),
        lambda one: one.replace(b"Content-Length: ", b"Content-Length: 99999999999"),
        lambda one: one.replace(b"Content-Length: ", b"Content-Length: x"),
        lambda one: b"junk\n" * 9,
    ],
)
def test_one_bad_record_costs_only_itself(write, container, harm):
    problems = []
    archive = write(CONTAINERS[container]([RECORDS[0], harm(RECORDS[1]), RECORDS[2]]))
    urls = [capture.url for capture in find_inputs([str(archive)]).captures(problems.append)]
    assert urls == [f"{SITE}/0", f"{SITE}/2"]
    assert ["is damaged at byte" in problem for problem in problems] == [True]


def test_a_wacz_that_is_cut_short_gives_its_whole_records(write, ingest):
    whole = CONTAINERS["wacz"](RECORDS)
    result = ingest(write(whole[: whole.index(b"PK\1\2") - 40], name="a.wacz"))
    assert list(result.pages) == [f"{SITE}/0", f"{SITE}/1"]
    assert "damaged WACZ" in result.summary["problems"][0]
    assert KeptPages(str(result.crawl)).get(f"{SITE}/1")


@pytest.mark.parametrize("container", CONTAINERS)
def test_no_damage_gives_another_error_than_ours(write, container):
    rng = Random(container)
    whole = CONTAINERS[container]([*RECORDS, *LESSER.values(), record("/r", b"", "revisit")])
    complaints = []
    for _ in range(25):
        damaged, start = bytearray(whole), rng.randrange(len(whole))
        damaged[start : start + rng.choice([1, 9, 999])] = rng.randbytes(rng.choice([0, 1, 9]))
        try:
            list(find_inputs([str(write(damaged))]).captures(complaints.append))
        except InputError as error:
            complaints.append(str(error))
    assert len(complaints) > 10


@pytest.mark.parametrize(
    "content",
    [b'{"log": {}}', b"%PDF-1.7\0", gzip.compress(b"a,b\n"), package({"a.txt": "a"}), b""],
)
def test_another_format_is_not_called_damaged(write, ingest, content):
    with pytest.raises(InputError, match=r"not a WARC|no WARC|is empty") as refusal:
        ingest(write(content))
    assert "damaged" not in str(refusal.value).rpartition("a.warc")[2]


def test_files_passed_over_in_a_folder_are_counted(write, ingest, tmp_path):
    write(CONTAINERS["zstd"](RECORDS), name="a.warc.zst")
    for name in ("b.har", "c.cdx", "d.cdx"):
        write(b"{}", name=name)
    result = ingest(tmp_path)
    assert len(result.pages) == 3
    assert result.summary["problems"] == [
        "Passed over, as neither archives nor pages: 3 files (2 .cdx; b.har)."
    ]
