"""Keep other web pages out of the app, and keep crawled text from running or loading anything."""

from flask import Flask, Response, abort, request

HOST = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
        "style-src 'self'; style-src-attr 'unsafe-inline'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",  # or Back would show roles that have changed since
}


def protect(app: Flask) -> None:
    """Answer only requests that name loopback and that no other page made."""
    # A page whose own name has been pointed at 127.0.0.1 sends that name as the Host.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]
    app.before_request(_refuse_other_pages)
    app.after_request(_add_headers)


def _refuse_other_pages() -> None:
    """A link from elsewhere may open a view in the user's window, which its page cannot read."""
    own = f"http://{request.host}"
    foreign = request.headers.get("Origin", own) != own or request.headers.get(
        "Sec-Fetch-Site", "none"
    ) not in ("same-origin", "none")
    opens_a_view = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if foreign and not opens_a_view:
        abort(403, "Only the app's own pages may ask for this.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
