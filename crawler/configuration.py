"""Fits the user's Scrapy settings to the project's: each one works, or is refused with a reason."""

import math
from contextlib import suppress
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, Settings, default_settings

from crawler import settings as project
from crawler.options import Options
from dataset.common.errors import InputError

_NO_PARENT = "a walker may restart or jump, so a request has no one page that it came from"
_WALK_ORDERS = "the walk decides the order; see the options bias, restart and patience"
_WALK_REDIRECTS = "the walk records every redirect and refresh, and follows them as browsers do"
_REFUSED = {
    "JOBDIR": "the crawl's folder is its state. Run the same command again to resume",
    "DUPEFILTER_CLASS": "the walk itself requests each page once",
    "DEPTH_PRIORITY": _WALK_ORDERS,
    "DEPTH_STATS_VERBOSE": "a walk learns a page's depth only in the end; `audit` gives it",
    "REFERER_ENABLED": _NO_PARENT,
    "REFERRER_POLICY": _NO_PARENT,
    "STICKY_META_KEYS": _NO_PARENT,
    "REDIRECT_ENABLED": _WALK_REDIRECTS,
    "REDIRECT_HTTP_CODES": _WALK_REDIRECTS,
    "REDIRECT_PRIORITY_ADJUST": _WALK_ORDERS,
    "METAREFRESH_ENABLED": _WALK_REDIRECTS,
    "METAREFRESH_IGNORE_TAGS": _WALK_REDIRECTS,
    "METAREFRESH_MAXDELAY": _WALK_REDIRECTS,
    "METAREFRESH_SCRIPTING": _WALK_REDIRECTS,
    "ROBOTSTXT_PARSER": "robots.txt is always read as RFC 9309 says",
    "CONCURRENT_REQUESTS_PER_IP": "hosts are paced by name; use CONCURRENT_REQUESTS_PER_DOMAIN",
}
_FOR_SCRAPYS_HANDLERS = (
    "DOWNLOADER_CLIENTCONTEXTFACTORY",
    "DOWNLOADER_CLIENT_TLS_METHOD",
    "DOWNLOADER_CLIENT_TLS_VERBOSE_LOGGING",
    "HTTPX_HTTP2_ENABLED",
)
_NEED_A_REACTOR = (
    "DOWNLOAD_HANDLERS",
    "TWISTED_REACTOR",
    "TWISTED_DNS_RESOLVER",
    "DNS_RESOLVER",
    "REACTOR_THREADPOOL_MAXSIZE",
    "TELNETCONSOLE_ENABLED",
)
_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")
_COOKIES = "scrapy.downloadermiddlewares.cookies.CookiesMiddleware"
_REMOTE_CONTROL = "scrapy.extensions.remote_control.RemoteControl"


def project_settings() -> Settings:
    """The project's settings, from any working directory."""
    settings = Settings()
    settings.setmodule(project)
    return settings


def configure(settings: Settings, options: Options) -> None:
    """Check the settings, and complete them in place. Safe to repeat."""
    _check_values(settings)
    _refuse_what_cannot_work(settings)
    if any(_is_changed(settings, name) for name in _NEED_A_REACTOR):
        settings.set("TWISTED_REACTOR_ENABLED", True)  # a user's own choice has priority
    if options.replays:
        settings.set("DOWNLOAD_DELAY", project.REPLAY_DELAY)
    for name in (*_COMPONENTS, "DOWNLOAD_HANDLERS"):
        _keep_ours(settings, name)
    _add_to(settings, "DOWNLOAD_SLOTS", {project.UNPACED_SLOT: {"delay": 0}})
    # Scrapy imports even a component that is off, and these two are a third of our start-up.
    cookies = settings["DOWNLOADER_MIDDLEWARES_BASE"].pop(_COOKIES, None)
    if cookies and settings.getbool("COOKIES_ENABLED"):
        ours = {"crawler.middlewares.cookies.OfflineCookiesMiddleware": cookies}
        _add_to(settings, "DOWNLOADER_MIDDLEWARES", ours)
    if not settings.getbool("REMOTE_CONTROL_ENABLED"):
        settings["EXTENSIONS_BASE"].pop(_REMOTE_CONTROL, None)
    # Otherwise each request's DEBUG records are built, only to be dropped by the handler.
    _add_to(settings, "LOG_LEVELS", {"scrapy": settings["LOG_LEVEL"]})
    links = {"item_classes": ["crawler.items.LinkItem"]}
    feeds = {uri: links | dict(feed) for uri, feed in settings.getdict("FEEDS").items()}
    settings.set("FEEDS", feeds, settings.getpriority("FEEDS") or 0)


def _check_values(settings: Settings) -> None:
    """Scrapy converts a value only where it uses it, and then fails with a traceback."""
    for name in list(settings):
        if _is_users(settings, name) and hasattr(default_settings, name):
            try:
                _typed(settings, name)
            except (TypeError, ValueError):
                raise InputError(f"{name} cannot be {settings[name]!r}.") from None
    if not 0 <= settings.getfloat("DOWNLOAD_DELAY") < math.inf:
        raise InputError("The delay takes a number of seconds, 0 or more.")


def _refuse_what_cannot_work(settings: Settings) -> None:
    for name, reason in _REFUSED.items():
        if _is_changed(settings, name):
            raise InputError(f"{name} cannot be changed: {reason}.")
    for name in _FOR_SCRAPYS_HANDLERS:
        if _is_changed(settings, name) and not _is_changed(settings, "DOWNLOAD_HANDLERS"):
            raise InputError(f"{name} needs one of Scrapy's handlers. Set DOWNLOAD_HANDLERS too.")


def _keep_ours(settings: Settings, name: str) -> None:
    """``-s`` replaces a whole table, which would take the guards and the pipeline with it."""
    ours: dict[str, Any] = getattr(project, name)
    for path, value in settings.getdict(name).items():
        if name in _COMPONENTS and path in ours and (value is None) != (ours[path] is None):
            state = "off: the crawler does that work itself" if value else "on in every crawl"
            raise InputError(f"{path} has to stay {state}.")
    _add_to(settings, name, ours)


def _add_to(settings: Settings, name: str, entries: dict[str, Any]) -> None:
    settings.set(name, entries | settings.getdict(name), settings.getpriority(name) or 0)


def _is_users(settings: Settings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]


def _is_changed(settings: Settings, name: str) -> bool:
    return _is_users(settings, name) and _typed(settings, name) != _default(name)


def _default(name: str) -> Any:
    return getattr(project, name, vars(default_settings).get(name))


def _typed(settings: Settings, name: str) -> Any:
    """A setting's value, converted to the type of its default."""
    default = _default(name)
    if isinstance(default, bool):
        return settings.getbool(name)
    if isinstance(default, dict):
        return settings.getdict(name)
    if isinstance(default, int | float):
        with suppress(ValueError):
            return settings.getint(name)
        return settings.getfloat(name)
    return settings[name]
