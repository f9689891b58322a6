"""Gather the report's parts and fill in its template."""

import base64
import hashlib
import json
import tempfile
from collections import Counter
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from dataset.common.errors import InputError
from dataset.graphs.card import Built
from dataset.report import figures, links, pages
from dataset.roles import ROLES
from dataset.storage.crawl import Crawl
from dataset.storage.summary import summarise

_RULES_SHOWN = 14
_LINK_FIELDS = ("source", "href", "occurrence", "target", "text", "role", "rule", "confidence")


def render(crawl: Crawl, graphs: Path | None, run: Path | None) -> str:
    manifest, summary = crawl.manifest(), summarise(crawl)
    if not summary.pages:
        raise InputError(f"{crawl.location} holds no page. Crawl or ingest some first.")
    model = run and figures.run_figures(run)
    sample = links.sample_links(crawl)
    views, no_views = pages.sample_pages(crawl)

    def packed(rows: list[links.Row]) -> list[list[Any]]:
        return [[row[name] for name in _LINK_FIELDS] for row in rows]

    data = {
        "id": hashlib.sha256(repr(manifest).encode()).hexdigest()[:16],
        "fields": _LINK_FIELDS,
        "links": packed(sample.rows),
        "pages": [vars(view) | {"links": packed(view.links)} for view in views],
        "pageStyle": _asset("roles.css") + _asset("page.css"),
    }
    rules: dict[str, Counter[str]] = {}
    for (rule, role), count in sample.rules.most_common():
        rules.setdefault(rule, Counter())[role] = count
    script = _asset("report.js")
    environment = Environment(loader=PackageLoader(__package__, "assets"), autoescape=True)
    environment.filters["number"] = "{:,}".format
    return environment.get_template("report.html").render(
        roles=ROLES,
        manifest=manifest,
        origins=manifest.seeds
        or [name.partition("?")[0].rpartition("/")[2] for name in manifest.archives],
        summary=summary,
        sample=sample,
        limits=links,
        rules=sorted(rules.items(), key=lambda rule: -rule[1].total()),
        rules_shown=_RULES_SHOWN,
        views=views,
        no_views=no_views,
        run=model,
        **_graph_figures(crawl, graphs),
        style=Markup(_asset("roles.css") + _asset("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Without "<", nothing in the data can end its script element.
        data=Markup(
            json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
        ),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def _graph_figures(crawl: Crawl, graphs: Path | None) -> dict[str, Any]:
    """From the given graphs, else from those beside the crawl, else from ones built for now."""
    if graphs:
        if Built.read(graphs).crawl_version != crawl.version():
            raise InputError(f"{graphs} is not built from this crawl as it is now. Build it again.")
        return _from_folder(graphs)
    if crawl.local:
        with suppress(InputError):
            beside = Built.read(folder := Path(crawl.root).with_name("graphs"))
            if (beside.crawl, beside.crawl_version) == (crawl.address, crawl.version()):
                return _from_folder(folder)
    from dataset.graphs.build import NoEdges, Recipe, build

    with tempfile.TemporaryDirectory() as scratch, suppress(NoEdges):
        build(crawl, Path(scratch), Recipe(), {})
        return _from_folder(Path(scratch))
    return {}


def _from_folder(folder: Path) -> dict[str, Any]:
    built = Built.read(folder)
    drawn = "balanced" if built.graphs["balanced"].edges else "full"
    top_sites, top_pages = figures.most_suggested(folder / "full.parquet")
    return {
        "graphs": built.graphs,
        "drawn": drawn,
        "drawing": figures.draw_graph(folder / f"{drawn}.parquet"),
        "top_sites": top_sites,
        "top_pages": top_pages,
    }
