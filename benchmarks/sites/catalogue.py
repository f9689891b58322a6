"""The sites by name. The part of a name before any hyphen is its software."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from benchmarks.sites import django_apps, forges, static
from benchmarks.sites.capture import serving_files, unpack
from benchmarks.sites.content import Content
from benchmarks.sites.mediawiki import mediawiki

GENERATED = {
    "mkdocs-default": ("en", partial(static.mkdocs, theme="mkdocs")),
    "mkdocs-material": ("de", partial(static.mkdocs, theme="material")),
    "mkdocs-blog": ("en", static.material_blog),
    "sphinx-furo": ("en", partial(static.sphinx, theme="furo")),
    "sphinx-rtd": ("fr", partial(static.sphinx, theme="sphinx_rtd_theme")),
    "sphinx-pydata": ("en", partial(static.sphinx, theme="pydata_sphinx_theme")),
    "mdbook": ("en", static.mdbook),
    "vitepress": ("en", static.vitepress),
    "pelican": ("en", static.pelican),
    "hexo-landscape": ("fr", partial(static.hexo, theme="landscape")),
    "hexo-next": ("en", partial(static.hexo, theme="next")),
    "ikiwiki": ("en", static.ikiwiki),
    "hugo-journal": ("en", partial(static.hugo, theme="journal", path="/posts/{0.slug}/")),
    "hugo-shop": ("en", partial(static.hugo, theme="shop", path="/products/{0.slug}-{0.number}/")),
    "hugo-reference": ("de", partial(static.hugo, theme="reference", path="/{0.slug}.html")),
    "mediawiki-vector": ("en", partial(mediawiki, skin="Vector")),
    "trac": ("en", forges.trac),
    "fossil": ("de", forges.fossil),
    "gitea": ("en", forges.gitea),
    "machina": ("en", django_apps.machina),
    "spirit": ("de", django_apps.spirit),
    "djangowiki": ("en", django_apps.wiki),
}
"""The language and the recipe of each site that holds our generated text."""

MANUALS = {
    "apache": ("apache2-doc", "apache2-doc/manual/en"),
    "asciidoc-git": ("git-doc", "git-doc"),
    "docbook-postgresql": ("postgresql-doc-15", "postgresql-doc-15/html"),
    "docbook-handbook": ("debian-handbook", "debian-handbook/html/de-DE"),
    "doxygen-eigen": ("libeigen3-doc", "libeigen3-dev/html"),
    "nodejs": ("nodejs-doc", "nodejs/api"),
    "postfix": ("postfix-doc", "postfix/html"),
    "sphinx-django": ("python-django-doc", "python-django-doc/html"),
    "sqlite": ("sqlite3-doc", "sqlite3"),
    "texinfo-octave": ("octave-doc", "octave/octave.html"),
}
"""People's own writing: a Debian package, and its folder under /usr/share/doc."""


def open_site(name: str, folder: Path) -> AbstractContextManager[int]:
    """Set a site up in an empty folder. Entering the result gives its port on loopback."""
    if name in MANUALS:
        package, root = MANUALS[name]
        unpack(folder, package)
        return serving_files(folder, folder / "usr/share/doc" / root)
    language, recipe = GENERATED[name]
    site = recipe(Content(name, language), folder)
    return serving_files(folder, site) if isinstance(site, Path) else site
