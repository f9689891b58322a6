"""Running commands as users do, and making their inputs."""

import csv
import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pyarrow.parquet as pq
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from dataset.__main__ import group

ROOT = Path(__file__).parent.parent
ENVIRONMENT = os.environ | {
    "PYTHONPATH": str(ROOT),
    "no_proxy": "*",
    "OMP_NUM_THREADS": "1",
    "LINKROLES_TRACEBACK": "1",
}


def start(module, *arguments, **options):
    options = {"cwd": ROOT, "env": ENVIRONMENT, "text": True} | options
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def run(module, *arguments, status=0, **options):
    """Run a whole process, and check its status."""
    with start(module, *arguments, **options) as process:
        try:
            out, err = process.communicate(timeout=240)
        finally:
            process.kill()
    assert process.returncode == status, out + err
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(process.args, status, out, err)


def dataset(command, *arguments):
    """Run ``python -m dataset`` in this process, and return its figures."""
    alone = ["--workers", "1"] if command == "ingest" else []
    with redirect_stdout(io.StringIO()) as out:
        group.main([command, *alone, *map(str, arguments), "--json"], standalone_mode=False)
    return json.loads(out.getvalue())


def rows(path, *columns):
    """Read a Parquet file or folder with nothing of ours."""
    table = pq.read_table(path)
    return list(zip(*(table[name].to_pylist() for name in columns), strict=True))


def column(path, name):
    return pq.read_table(path)[name].to_pylist()


def record(url, body="", status=200, headers=(), *, kind="response", gzip=True, **warc):
    body = body.encode() if isinstance(body, str) else body
    headers = {"Content-Type": "text/html"} | dict(headers)
    http = StatusAndHeaders(f"{status} Status", list(headers.items()), "HTTP/1.1")
    writer = BufferWARCWriter(gzip=gzip)
    fields = {name.replace("_", "-"): value for name, value in warc.items()}
    writer.write_record(
        writer.create_warc_record(
            url, kind, io.BytesIO(body), len(body), warc_headers_dict=fields, http_headers=http
        )
    )
    return writer.get_contents()


def write_warc(path, pages):
    path.write_bytes(b"".join(record(url, html) for url, html in pages.items()))
    return path


def write_csv(path, lines):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(lines)
    return path


def menu(*hrefs):
    return "<nav>" + "".join(f'<a href="{href}">Section</a>' for href in hrefs) + "</nav>"


def prose(*hrefs):
    sentence = (
        "<p>The long version of this argument, with all of its measurements, is set out in "
        '<a href="{}">an earlier study</a> that is well worth reading.</p>'
    )
    return "<article>" + "".join(map(sentence.format, hrefs)) + "</article>"


def buttons(*hrefs):
    return "".join(f'<a class="btn" href="{href}">Edit</a>' for href in hrefs)
