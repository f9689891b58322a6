"""No request may change anything on a site, whichever component made it."""

from scrapy import Request

from crawler.failures import Refusal
from crawler.walk.safety import changes_state


class StateMiddleware:
    """Lets only GET and HEAD through, to URLs that the walk approved or that look harmless."""

    def process_request(self, request: Request) -> None:
        """Refuse a request that may change state."""
        if request.method not in ("GET", "HEAD") or (
            not request.meta.get("approved") and changes_state(request.url)
        ):
            raise Refusal("may-change-state", "requesting it may change something")
