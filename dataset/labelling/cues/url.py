"""Cues in the shape of an href. They do not depend on the page that holds it."""

import re
from string import ascii_letters, digits
from urllib.parse import unquote, unquote_to_bytes

from dataset.labelling.cues.registry import Cues, Memo, cue, vocabulary

SCRIPT = cue("url:script")
CONTACT = cue("url:contact")
OTHER_SITE = cue("url:other-site")
OTHER_HOST = cue("url:sister-host")
EMPTY = cue("url:empty")
_FRAGMENT_ONLY = cue("url:fragment-only")
_FRAGMENT = cue("url:fragment")
_APP = cue("url:app-scheme")
_ABSOLUTE = cue("url:absolute")
_RELATIVE = cue("url:relative")
_RELATIVE_FOLDER = cue("url:relative-folder")
_FRONT_PAGE = cue("url:front-page")
_QUERY = cue("url:query")
_CARRIES_URL = cue("url:carries-address")
_CARRIES_OWN_URL = cue("url:carries-own-address")
_SPELLS_HEADING = cue("url:spells-heading")
_SHARES_URL = cue("url:share-endpoint")
_OPERATION = cue("url:operation")
_NAMESPACE = cue("url:wiki-namespace")
_SLUG = cue("url:slug")
_TRAILING_HASH = cue("url:trailing-hash")
_EXPORT = cue("url:export-format")
_SPELLS_TEXT = cue("url:spells-text")
_MEMBER = cue("fragment:member")

_WORDS = vocabulary("url")


def _table(kind: str, template: str) -> dict[str, Cues]:
    groups = {group: cue(template.format(group)) for group in _WORDS[kind]}
    return {word: groups[group] for group, words in _WORDS[kind].items() for word in words}


_IN_PATH = {word.encode(): cues for word, cues in _table("segments", "path:{}").items()}
_IN_QUERY = {word.encode(): cues for word, cues in _table("segments", "query:{}").items()}
_IN_NAME = {word.encode(): cues for word, cues in _table("segments", "name:{}").items()}
_SEGMENTS = frozenset(_IN_PATH)
_EXTENSIONS = _table("extensions", "url:{}-file")
_FRAGMENTS = _table("fragments", "fragment:{}")
_HOSTS = _table("hosts", "host:{}")
_SERVICE, _SERVICE_LABELS = cue("host:service"), frozenset(_WORDS["subdomains"]["service"])
_SHARING = _IN_PATH[b"share"] | _IN_PATH[b"submit"]

_CONTACT_SCHEMES = frozenset(
    ["mailto", "tel", "sms", "callto", "fax", "whatsapp", "skype", "viber"]
)
_DOCUMENT_SCHEMES = frozenset(["ftp", "ftps", "file", "gopher", "news", "doi", "urn"])
_KEPT = (ascii_letters + digits).encode()
_TO_WORDS = bytes(byte if byte in _KEPT or byte > 127 else 32 for byte in range(256)).lower()
_TO_LETTERS = _TO_WORDS.translate(bytes.maketrans(digits.encode(), b" " * 10))
_CHANGING = sum({_IN_QUERY[word] for word in (b"edit", b"login", b"add", b"print")})
_OPERATION_PARAMETER = re.compile(
    r"(?:^|[&;])(?:(?:ve)?action|act|do|mode|op|cmd|task)=(?!view|show|display|history|search|list)"
)
_EXPORT_PARAMETER = re.compile(
    r"(?<![a-z])format=(?:csv|tsv|tab|txt|sql|xlsx?|pdf|zip|diff|ics)(?:$|&)"
)
_ORIGIN = re.compile(r"^\s*(?:\w+:)?//[^/]*")
_CAPITAL = re.compile("(?<=[a-z])(?=[A-Z])")
_WIKI_NAMESPACE = re.compile(r"(?:^|/)[A-Z%][\w%]+:[^_/]")
_FEED = re.compile(
    r"(?<![a-z])rss(?![a-z])|(?<=[a-z])R(?:ss|SS)(?![a-z])|(?<![A-Za-z])RSS(?![A-Z])"
)
_ADDRESS_IN_QUERY = re.compile(r"https?(?::|%(?:25)?3[Aa])|=%2[Ff]")
_LONGEST_FOLDER = _LONGEST_ESCAPED = 200
_LONGEST_SHARED = 1_000
_LONGEST_NAME = 24  # characters; a longer last segment is a title's slug


def scheme_cues(target: str) -> Cues:
    """Cues of a target that is not a web page."""
    scheme = target.partition(":")[0]
    if scheme == "javascript":
        return SCRIPT
    if scheme in _CONTACT_SCHEMES:
        return CONTACT
    return OTHER_SITE if scheme in _DOCUMENT_SCHEMES else _APP


def address_cues(address: str) -> Cues:
    """Cues of an href that has no fragment."""
    path, _, query = address.strip().partition("?")
    cues = 0
    if "//" in path[:8]:
        host, _, path = path.partition("//")[2].partition("/")
        cues = _host_cues[host[:_LONGEST_FOLDER]]
    elif not (path or query):
        return EMPTY
    elif path[:1] != "/" and not query:
        cues = _RELATIVE | _RELATIVE_FOLDER if path[-1] == "/" else _RELATIVE
    if path := path.strip("/"):
        folder, _, name = path.rpartition("/")
        cues |= _folder_cues[folder[:_LONGEST_FOLDER]]
        if len(name) <= _LONGEST_NAME:
            cues |= _name_cues[name]
        else:
            cues |= _SLUG | _file_cues(name)
    elif not query:
        return cues | _FRONT_PAGE
    if query:
        cues |= _QUERY | _segment_cues(query, _IN_QUERY)
        if cues & _CHANGING and _OPERATION_PARAMETER.search(query):
            cues |= _OPERATION
        if "format=" in query and _EXPORT_PARAMETER.search(query):
            cues |= _EXPORT
        if _ADDRESS_IN_QUERY.search(query):
            cues |= _SHARES_URL if cues & _SHARING else _CARRIES_URL
    return cues


@Memo
def _folder_cues(folder: str) -> Cues:
    return _segment_cues(folder, _IN_PATH) | (_NAMESPACE if _WIKI_NAMESPACE.search(folder) else 0)


@Memo
def _name_cues(name: str) -> Cues:
    if name.isalpha():
        return _IN_PATH.get(name.lower().encode(), 0)
    cues = _segment_cues(name, _IN_PATH) | _file_cues(name)
    if "-" in name or "_" in name:  # user-login and newsletter_signup say what their words do
        cues |= _segment_cues(name, _IN_NAME, joiners=b"")
    return cues | _IN_PATH[b"rss"] if "rss" in name.lower() and _FEED.search(name) else cues


def _file_cues(name: str) -> Cues:
    cues = _EXTENSIONS.get(name.rpartition(".")[2].lower(), 0) if "." in name else 0
    if ":" in name and _WIKI_NAMESPACE.search(name):
        return cues | _NAMESPACE | _segment_cues(name, _IN_PATH)
    return cues


def _segment_cues(text: str, meanings: dict[bytes, Cues], joiners: bytes = b"-_") -> Cues:
    cues = 0
    for word in _SEGMENTS.intersection(_unescaped(text).translate(_TO_WORDS, joiners).split()):
        cues |= meanings[word]
    return cues


def _unescaped(text: str) -> bytes:
    """An escaped letter is part of its word: edit%C3%B6r is not "edit"."""
    return unquote_to_bytes(text[:_LONGEST_ESCAPED]) if "%" in text else text.encode()


@Memo
def _host_cues(host: str) -> Cues:
    """A subdomain such as login. or feeds. says what a segment would."""
    label, _, domain = host.lower().partition(".")
    known = _HOSTS.get(host) or _HOSTS.get(domain) or _HOSTS.get(domain.partition(".")[2], 0)
    if "." not in domain:
        return _ABSOLUTE | known
    service = _SERVICE if label in _SERVICE_LABELS else 0
    return _ABSOLUTE | known | service | _IN_PATH.get(label.encode(), 0)


def hash_cues(address: str, fragment: str) -> Cues:
    """Cues of the part of an href from its ``#`` on."""
    if not address:
        return SCRIPT if fragment in ("", "!") else _FRAGMENT_ONLY | _fragment_cues[fragment[:40]]
    return _fragment_cues[fragment[:40]] if fragment else _TRAILING_HASH


@Memo
def _fragment_cues(fragment: str) -> Cues:
    if "." in fragment or "(" in fragment:  # #file.close names a method
        return _FRAGMENT | _MEMBER
    if whole := _FRAGMENTS.get(fragment.lower()):
        return _FRAGMENT | whole
    spaced = fragment if fragment.islower() else _CAPITAL.sub(" ", fragment)
    words = _unescaped(spaced).translate(_TO_LETTERS).decode(errors="replace").split() or [""]
    return _FRAGMENT | _FRAGMENTS.get(words[0], 0) | _FRAGMENTS.get(words[-1], 0)


def sharing_cues(href: str, own_host: str) -> Cues:
    """A sharing service of any name is given the address of the page that links to it."""
    query = href.partition("?")[2]
    if own_host in query and f"//{own_host}" in unquote(query[:_LONGEST_SHARED]):
        return _CARRIES_OWN_URL
    return 0


def heading_cues(href: str, text: str) -> Cues:
    """A table of contents jumps to ids that are made of its own words."""
    words = text.encode().translate(_TO_LETTERS).split()
    if len(words) > 1 and b"".join(words) in href[:200].encode().translate(_TO_LETTERS).replace(
        b" ", b""
    ):
        return _SPELLS_HEADING
    return 0


def title_cues(href: str, text: str) -> Cues:
    """Software names a topic by a number and its title, as in ``/t/share-your-pots/4``."""
    slug = text.encode().translate(_TO_WORDS).split()
    if len(slug) < 3:  # /edit-post/4 is a command
        return 0
    path = _ORIGIN.sub("", href.partition("?")[0])  # a port is no topic's number
    before, found, after = path.lower().encode().partition(b"-".join(slug))
    numbered = after[1:2].isdigit() or before[-2:-1].isdigit()
    return _SPELLS_TEXT if found and numbered else 0
