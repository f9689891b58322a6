"""Why a URL gave no response. Failures are told apart by their types, never by their text."""

import socket
import ssl
from collections.abc import Iterator

from OpenSSL import SSL
from scrapy import exceptions
from service_identity import CertificateError, VerificationError
from twisted.internet import error as twisted
from twisted.python.failure import Failure

from crawler.http.connections import ProxyRefused
from crawler.http.responses import BadResponse
from dataset.common.errors import PageRefused

INTERNAL_ERROR = "internal-error"


class Refusal(exceptions.IgnoreRequest):
    """A request that we do not send or use. ``reason`` is for ``pages/``, the text a clause."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Closing(Refusal):
    """The crawl ended before the request's turn came. It gets no row."""

    def __init__(self) -> None:
        super().__init__("closing", "the crawl was stopped")


_Kinds = type[BaseException] | tuple[type[BaseException], ...]
_UNVERIFIED = (ssl.SSLCertVerificationError, CertificateError, VerificationError)
_UNRESOLVED = (exceptions.CannotResolveHostError, twisted.DNSLookupError, socket.gaierror)
_REFUSED = (exceptions.DownloadConnectionRefusedError, ConnectionRefusedError)
_BROKEN = (exceptions.DownloadFailedError, twisted.ConnectError, twisted.ConnectionClosed, OSError)

# The first that fits an error, or one of its causes, decides.
_FAILURES: list[tuple[_Kinds, str, str]] = [
    (_UNVERIFIED, "certificate", "its TLS certificate cannot be verified"),
    ((ssl.SSLError, SSL.Error), "tls", "the TLS handshake failed"),
    (BadResponse, "bad-response", "its answer is not HTTP that a browser would show"),
    (ProxyRefused, "unreachable", "the proxy would not connect to it"),
    (exceptions.DownloadTimeoutError, "timeout", "it did not answer in time"),
    (exceptions.DownloadCancelledError, "too-large", "its body is too large"),
    (exceptions.DecompressionError, "bad-encoding", "its body cannot be decompressed"),
    (exceptions.ResponseDataLossError, "unreachable", "its answer broke off"),
    (_UNRESOLVED, "unreachable", "its host name does not resolve"),
    (_REFUSED, "unreachable", "the connection was refused"),
    (_BROKEN, "unreachable", "the connection failed"),
]
_X509_VERIFY_FAILED = "certificate verify failed"  # OpenSSL's name for the error code


def refusal_for(error: BaseException) -> Refusal:
    """Name a failed download, under any download handler."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, PageRefused):
        return Refusal(error.reason, str(error))
    if isinstance(error, exceptions.IgnoreRequest):
        return _ignored(error)
    causes = list(_with_causes(error))
    if any(isinstance(one, socket.gaierror) and one.errno == socket.EAI_NONAME for one in causes):
        return Refusal("no-such-host", "its host name does not resolve")
    for kinds, reason, message in _FAILURES:
        if any(isinstance(cause, kinds) for cause in causes):
            return Refusal(reason, message)
    return Refusal(INTERNAL_ERROR, f"the crawler failed on it ({type(error).__name__}: {error})")


def _ignored(error: exceptions.IgnoreRequest) -> Refusal:
    """Scrapy's decompression raises this, from a ValueError that says which limit was passed."""
    if hasattr(error.__cause__, "decompressed_size"):
        return Refusal("too-large", "its body is too large")
    if hasattr(error.__cause__, "max_count"):
        return Refusal("bad-encoding", "its body is compressed too many times over")
    return Refusal("dropped", "a middleware dropped the request")


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    # pyOpenSSL has one type for all, which lists a (library, function, reason) for each error.
    entries = error.args[0] if isinstance(error, SSL.Error) and error.args else None
    if isinstance(entries, list) and any(entry[-1] == _X509_VERIFY_FAILED for entry in entries):
        yield ssl.SSLCertVerificationError()
    for reason in getattr(error, "reasons", ()):  # Twisted's ResponseFailed
        if isinstance(reason, Failure) and reason.value:
            yield from _with_causes(reason.value)
    if error.__cause__:
        yield from _with_causes(error.__cause__)
