"""The recipe for MediaWiki, which runs on PHP from Debian's files without being installed."""

from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.sites.capture import free_port, run, serving, unpack, write
from benchmarks.sites.content import Content, Markup

_WIKITEXT = Markup(
    link="[{url} {text}]",
    picture="[{url} {text}]",
    heading="== {text} ==",
    item="* {text}",
    callout="<blockquote>'''{title}:''' {text}</blockquote>",
    row="; {}\n: {}\n: {}",
    under_header="",
)
_OFFLINE = "$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false; $wgJobRunRate = 0;\n"


def mediawiki(content: Content, folder: Path, skin: str) -> AbstractContextManager[int]:
    """Articles in categories, which guests may edit. Entering the result gives the port."""
    unpack(folder, "mediawiki", "mediawiki-classes")
    root, port = folder / "usr/share/mediawiki", free_port()
    for link in root.iterdir():
        if link.is_symlink():  # to the machine's own /var/lib/mediawiki
            link.unlink()
    for name in ("extensions", "images"):
        (root / name).mkdir()
    server = f"http://127.0.0.1:{port}"
    options = ["--dbtype=sqlite", f"--dbpath={folder}", f"--server={server}", "--scriptpath="]
    options += [f"--lang={content.language}", f"--skins={skin}", "--pass=only-on-loopback"]
    run(root, "php", "maintenance/install.php", *options, f"--confpath={root}", "Notes", "Admin")
    with (root / "LocalSettings.php").open("a") as settings:
        settings.write(_OFFLINE)

    writer = content.writer(lambda a: f"{server}/index.php/{a.slug.capitalize()}", _WIKITEXT)
    pages = {"MediaWiki:Mainpage": "Contents", "Contents": "{{Special:AllPages}}"}
    for article in content.articles:
        pages[article.slug] = writer.body() + "".join(f"[[Category:{tag}]]" for tag in article.tags)
        pages |= {f"Category:{tag}": content.phrase("sentences") for tag in article.tags}
    for title, text in pages.items():
        write(folder / f"pages/{title}.txt", text)
    run(root, "php", "maintenance/importTextFiles.php", "--rc", *sorted(folder.glob("pages/*")))
    run(root, "php", "maintenance/runJobs.php")
    return serving(root, port, "php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}")
