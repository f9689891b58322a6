"""Why a URL was not fetched."""

from scrapy.exceptions import IgnoreRequest


class Refusal(IgnoreRequest):
    """``reason`` goes into ``pages/``; the message is for the user."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def refusal_for(error: Exception) -> Refusal:
    """Name a failed download."""
    if isinstance(error, Refusal):
        return error
    kind, text = type(error).__name__, str(error)
    if kind == "DownloadCancelledError" or "DOWNLOAD_MAXSIZE" in text:
        return Refusal("too-large", "its body is too large")
    if kind == "DownloadTimeoutError":
        return Refusal("timeout", "it did not answer in time")
    if kind in ("DecompressionError", "IgnoreRequest"):
        return Refusal("bad-encoding", "its body cannot be decompressed")
    if "certificate" in text.lower() or "VerificationError" in text:
        return Refusal("certificate", "its TLS certificate cannot be verified")
    if kind in ("CannotResolveHostError", "DNSLookupError"):
        return Refusal("unreachable", "its host name does not resolve")
    if kind == "DownloadConnectionRefusedError":
        return Refusal("unreachable", "the connection was refused")
    return Refusal("unreachable", f"the connection failed ({kind})")
