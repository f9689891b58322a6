"""Scrapy's cookies, for ``COOKIES_ENABLED=1``, without its download of the public suffix list."""

from collections.abc import Iterable
from http.cookiejar import Cookie

from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http.cookies import CookieJar

from dataset.urls import site_of


class OfflineCookiesMiddleware(CookiesMiddleware):
    """Judges a cookie's domain by the bundled list, so that no third party is contacted."""

    def _process_cookies(
        self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        site = site_of(request.url)
        for cookie in cookies:
            domain = cookie.domain.removeprefix(".")
            if not (cookie.domain_specified and site.endswith(f".{domain}")):  # as ".co.uk" is
                jar.set_cookie_if_ok(cookie, request)
