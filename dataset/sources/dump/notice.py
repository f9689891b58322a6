"""What must be said wherever links from a dump are shown or passed on."""

from dataset.storage.manifest import Manifest

LICENCE = "cc-by-sa-4.0"
"""The newest of the content's licences, as dataset cards name it."""
KNOWN = "dump-"
"""Starts the ``rule`` of a link that the dump holds."""
RECONSTRUCTED = "reconstructed-"
"""Starts the ``rule`` of a link that stands for one of the site's template."""


def dump_notices(manifest: Manifest) -> list[str]:
    """Paragraphs of plain text on a crawl's origin and licence. None unless it is from a dump."""
    dumps = manifest.facts.get("dumps")
    if not dumps:
        return []
    sites = ", ".join(dumps)
    until = manifest.identity.get("until")
    period = f", without what was created after {until}" if until else ""
    return [
        f"These links come from Stack Exchange's data dump of {sites}{period}. The suggestions "
        "are known, not guessed: they are the links in questions, answers, comments and duplicate "
        f"notices, and their rule starts with {KNOWN!r}.",
        "A dump has no template, so the navigation and action links are reconstructed from its "
        f"relations and the site's URL scheme, and their rule starts with {RECONSTRUCTED!r}. They "
        "are fewer and more regular than a real page's, so a model tells them apart more easily.",
        f"Titles, anchor texts and links are by the users of {sites}, published by Stack Exchange "
        "Inc. under CC BY-SA 2.5, 3.0 or 4.0, by the date of each post "
        "(https://stackoverflow.com/help/licensing). Attribution: each source URL is the original "
        "page, which names its authors. Share what you derive under the same licence, and keep to "
        "the terms under which you got the dump "
        "(https://stackoverflow.com/legal/terms-of-service/public).",
    ]
