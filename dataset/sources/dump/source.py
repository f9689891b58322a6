"""The reader of Stack Exchange's data dump: which files make one, and of which site."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from dataset.common.errors import InputError
from dataset.sources.dump.site import Site
from dataset.sources.dump.tables import TABLES, Table, has_rows, tables_in_7z
from dataset.sources.files import File
from dataset.sources.reader import OnWarning, Options, Part, Reading, Response, Source

_NAMES = "badges|comments|posthistory|postlinks|posts|tags|users|votes"
_XML_NAME = re.compile(rf"({_NAMES})\.xml")
_TABLE_SUFFIX = re.compile(rf"(?:^|-)({_NAMES})$")
_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?:com|net|org|example|test)")
_COPY_SUFFIX = re.compile(r" ?\(\d+\)$")  # a browser adds it to a second download


def find_dumps(files: Sequence[File], options: Options) -> Iterator[Source]:
    """A source for each site that has a table of posts among the files."""
    sites: defaultdict[str, dict[File, dict[str, Table]]] = defaultdict(dict)
    for file in files:
        address = file.location if file.local else file.location.partition("?")[0]
        path = PurePosixPath(address.lower())
        if xml := _XML_NAME.fullmatch(path.name):
            table = Table(xml[1], file.location)
            if table.name != "posts" or has_rows(table):  # a mirror may have a feed of that name
                sites[_site_named_by(path.parent.name)][file] = {table.name: table}
        elif path.suffix == ".7z":
            name = _site_named_by(path.stem) or path.parent.name
            # Stack Overflow has an archive for each table, and only those wanted are opened.
            only = _TABLE_SUFFIX.search(_COPY_SUFFIX.sub("", path.stem))
            wanted = [table for table in TABLES if not only or table == only[1]]
            may_salvage = bool(_HOST.fullmatch(name) or not file.folder)
            sites[name][file] = (
                tables_in_7z(file.location, wanted, salvage=may_salvage) if wanted else {}
            )
    dumps = list(filter(None, (_dump(name, own, options) for name, own in sites.items())))
    if options.base and dumps[1:]:
        raise InputError(f"--base names one site, and the input has {len(dumps)} dumps. Omit it.")
    return iter(dumps)


def _site_named_by(name: str) -> str:
    return _TABLE_SUFFIX.sub("", _COPY_SUFFIX.sub("", name))


def _dump(name: str, files: dict[File, dict[str, Table]], options: Options) -> Source | None:
    tables: dict[str, Table] = {}
    for own in files.values():
        for table in (table for table in own.values() if table.name in TABLES):
            known = tables.setdefault(table.name, table)
            # An archive beside its unpacked files is one dump; two of either kind are two.
            if known != table and bool(known.member) == bool(table.member):
                raise InputError(f"{known} and {table} are of one site. Give one dump of it.")
    first = next(iter(files))
    if "posts" not in tables:
        if first.folder:
            return None
        raise InputError(
            f"{first.location} has no Posts.xml, which a Stack Exchange dump needs. Give the "
            "site's .7z, all of its archives, or the folder of its XML files. Other 7z archives "
            "are not supported: unpack them first."
        )
    own_host = name if _HOST.fullmatch(name) else None
    if not (base := options.base or (own_host and f"https://{own_host}/")):
        raise InputError(f"The name of {first.location} does not give its site. Add --base URL.")
    root = base.partition("?")[0].partition("#")[0].removesuffix("/")
    return Dump(f"{root}/", list(files), tables, own_host, options.until)


@dataclass(frozen=True)
class Dump(Source):
    """One site's dump. Its ``location`` is the site's address."""

    has_markup = False

    location: str
    files: Sequence[File]
    tables: dict[str, Table]
    host: str | None
    """The host in the dump's name, which its posts link to whatever ``location`` is."""
    until: str | None

    def responses(self, on_warning: OnWarning) -> Iterator[Response]:
        """Refuse: there are none."""
        raise InputError(
            f"{self.files[0].location} is a data dump, which holds posts and no pages. "
            "Read it with `linkroles ingest`."
        )

    def parts(self, reading: Reading) -> Iterator[Part]:
        """The question pages, then the lists that lead to them."""
        from dataset.sources.dump.pipeline import dump_parts  # its libraries are slow to import

        for name in (name for name in TABLES if name not in self.tables):
            reading.problems.append(
                f"The dump of {self.location} has no {TABLES[name]}, so the links from that table "
                "are missing."
            )
        read = {table.location for table in self.tables.values()}
        reading.left_out["files of other tables"] += len(self.files) - len(read)
        return dump_parts(self.tables, Site(self.location, self.host), self.until, reading)
