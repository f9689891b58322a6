"""Recipes for static site generators. Each builds a site in a folder, and returns its root."""

import json
import shutil
from pathlib import Path

from benchmarks.sites.capture import run, write
from benchmarks.sites.content import NO_TABLES, Article, Content, Markup

_REPOSITORY = "https://github.com/example/handbook"


def _manual(content: Content, root: Path, markup: Markup | None = None) -> None:
    """A Markdown file per article, in a folder per section."""
    writer = content.writer(lambda article: f"../{_file(article)}", markup)
    for article in content.articles:
        write(root / _file(article), f"# {article.title}\n\n{writer.body()}")
    write(root / "index.md", f"# {content.name}\n\n{content.phrase('sentences')}\n")


def _file(article: Article) -> str:
    return f"{article.section}/{article.slug}.md"


def _front_matter(**fields: object) -> str:
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items())
    return f"---\n{''.join(lines)}---\n\n"


def mkdocs(content: Content, folder: Path, theme: str) -> Path:
    """MkDocs, with links to edit each page."""
    _manual(content, folder / "docs", Markup(callout='!!! note "{title}"\n    {text}'))
    features = ["content.action.edit", "content.action.view", "navigation.footer"]
    settings = {
        "site_name": content.name,
        "repo_url": _REPOSITORY,
        "theme": {"name": theme, "language": content.language, "features": features},
        "markdown_extensions": ["admonition", {"toc": {"permalink": True}}],
    }
    write(folder / "mkdocs.yml", json.dumps(settings))
    run(folder, "mkdocs", "build")
    return folder / "site"


def material_blog(content: Content, folder: Path) -> Path:
    """The blog of Material for MkDocs, whose lists show excerpts."""
    writer = content.writer(lambda article: f"{article.slug}.md")
    for article in content.articles:
        head = f"---\ndate: {article.day}\ncategories: [{article.section}]\n---\n\n"
        text = f"# {article.title}\n\n{writer.paragraph()}\n\n<!-- more -->\n\n{writer.body()}"
        write(folder / f"docs/posts/{article.slug}.md", head + text)
    settings = {
        "site_name": content.name,
        "theme": {"name": "material", "language": content.language},
        "plugins": [{"blog": {"blog_dir": "."}}],
        "extra": {"social": [{"icon": "fontawesome/brands/github", "link": _REPOSITORY}]},
    }
    write(folder / "mkdocs.yml", json.dumps(settings))
    run(folder, "mkdocs", "build")
    return folder / "site"


def sphinx(content: Content, folder: Path, theme: str) -> Path:
    """Sphinx with MyST."""
    _manual(content, folder / "docs", Markup(callout="```{{note}}\n{text}\n```"))
    write(folder / "docs/index.md", f"# {content.name}\n\n```{{toctree}}\n:glob:\n*/index\n```\n")
    for section in content.sections:
        contents = f"# {section}\n\n```{{toctree}}\n:glob:\n:maxdepth: 1\n*\n```\n"
        write(folder / f"docs/{section}/index.md", contents)
    settings = {
        "project": content.name,
        "language": content.language,
        "html_theme": theme,
        "extensions": ["myst_parser"],
    }
    write(folder / "docs/conf.py", "".join(f"{k} = {v!r}\n" for k, v in settings.items()))
    run(folder, "sphinx-build", "-q", "docs", "site")
    return folder / "site"


def mdbook(content: Content, folder: Path) -> Path:
    """mdBook."""
    _manual(content, folder / "src")
    chapters = "".join(f"- [{article.title}]({_file(article)})\n" for article in content.articles)
    write(folder / "src/SUMMARY.md", f"[{content.name}](index.md)\n\n{chapters}")
    edit = f'edit-url-template = "{_REPOSITORY}/edit/main/{{path}}"'
    write(folder / "book.toml", f'[output.html]\ngit-repository-url = "{_REPOSITORY}"\n{edit}\n')
    run(folder, "mdbook", "build")
    return folder / "book"


def vitepress(content: Content, folder: Path) -> Path:
    """VitePress with its default theme."""
    _manual(content, folder, Markup(callout="::: tip {title}\n{text}\n:::"))
    sidebar = [
        {
            "text": section,
            "items": [
                {"text": article.title, "link": f"/{_file(article)}"}
                for article in content.articles
                if article.section == section
            ],
        }
        for section in content.sections
    ]
    theme = {
        "sidebar": sidebar,
        "editLink": {"pattern": f"{_REPOSITORY}/edit/main/:path"},
        "socialLinks": [{"icon": "github", "link": _REPOSITORY}],
    }
    settings = {"title": content.name, "lang": content.language, "themeConfig": theme}
    write(folder / ".vitepress/config.mjs", f"export default {json.dumps(settings)}")
    _link_node_modules(folder, "vitepress")
    run(folder, "vitepress", "build")
    return folder / ".vitepress/dist"


def pelican(content: Content, folder: Path) -> Path:
    """Pelican with its default theme, a blogroll and feeds."""
    writer = content.writer(lambda article: f"/{article.slug}.html")
    for a in content.articles:
        head = f"Title: {a.title}\nDate: {a.day}\nSlug: {a.slug}\nAuthor: {a.author}\n"
        head += f"Category: {a.section}\nTags: {', '.join(a.tags)}\n\n"
        write(folder / f"content/{a.slug}.md", head + writer.body())
    settings = {
        "SITENAME": content.name,
        "TIMEZONE": "UTC",
        "DEFAULT_PAGINATION": 8,
        "LINKS": [("Allotment Society", "https://allotments.example/")],
        "SOCIAL": [("GitHub", _REPOSITORY), ("Mastodon", "https://mastodon.social/@example")],
    }
    write(folder / "pelicanconf.py", "".join(f"{k} = {v!r}\n" for k, v in settings.items()))
    run(folder, "pelican", "content")
    return folder / "output"


def hexo(content: Content, folder: Path, theme: str) -> Path:
    """Hexo, whose lists show excerpts."""
    writer = content.writer(lambda article: f"/{article.day:%Y/%m/%d}/{article.slug}/")
    for a in content.articles:
        head = _front_matter(
            title=a.title, date=f"{a.day} 12:00", categories=a.section, tags=a.tags
        )
        text = f"{head}{writer.paragraph()}\n\n<!-- more -->\n\n{writer.body()}"
        write(folder / f"source/_posts/{a.slug}.md", text)
    modules = _link_node_modules(folder, "hexo")
    plugins = {path.name: "*" for path in modules.glob("hexo-[gr]e*")}
    version = json.loads((modules / "hexo/package.json").read_text())["version"]
    package = {"hexo": {"version": version}, "dependencies": plugins}
    write(folder / "package.json", json.dumps(package))
    settings = {"title": content.name, "url": f"https://{content.name}.example", "theme": theme}
    write(folder / "_config.yml", json.dumps(settings | {"language": content.language}))
    run(folder, "hexo", "generate")
    return folder / "public"


def hugo(content: Content, folder: Path, theme: str, path: str) -> Path:
    """Hugo, which has no stock theme, with one of ours. ``path`` formats an article's address."""
    writer = content.writer(path.format)
    for a in content.articles:
        head = _front_matter(
            title=a.title, date=str(a.day), tags=a.tags, weight=a.number, url=path.format(a)
        )
        write(folder / "content" / _file(a), head + writer.body())
    template = Path(__file__).with_name("themes").joinpath(f"{theme}.html").read_text("utf-8")
    for kind in ("single", "list"):
        write(folder / f"layouts/_default/{kind}.html", template)
    related = {"includeNewer": True, "threshold": 1, "indices": [{"name": "tags", "weight": 1}]}
    settings = {"title": content.name, "baseURL": f"https://{content.name}.example/"}
    write(folder / "config.json", json.dumps(settings | {"related": related}))
    run(folder, "hugo")
    return folder / "public"


def ikiwiki(content: Content, folder: Path) -> Path:
    """ikiwiki, with tags, back-links and links to edit, but no script behind them."""
    writer = content.writer(lambda article: f"/{article.section}/{article.slug}/", NO_TABLES)
    for a in content.articles:
        head = f'[[!meta title="{a.title}"]]\n[[!tag {" ".join(a.tags)}]]\n\n'
        write(folder / f"source/{a.section}/{a.slug}.mdwn", head + writer.body())
    for section in content.sections:
        write(folder / f"source/{section}.mdwn", f'[[!inline pages="{section}/*" archive=yes]]')
    write(folder / "source/index.mdwn", '[[!map pages="* and !*/* and !*.*"]]')
    site = f"https://{content.name}.example"
    options = ["--url", site, "--cgiurl", f"{site}/ikiwiki.cgi", "--rss", "--tagbase", "tags"]
    run(folder, "ikiwiki", "source", "site", "--plugin", "goodstuff", *options)
    return folder / "site"


def _link_node_modules(folder: Path, program: str) -> Path:
    """Node looks for themes and plugins beside the site."""
    modules = Path(shutil.which(program) or program).parent.parent
    (folder / "node_modules").symlink_to(modules)
    return modules
