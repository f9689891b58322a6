"""Recipes for forges and trackers. Entering what each returns gives the running site's port."""

import base64
import json
import os
import urllib.request
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from benchmarks.sites.capture import free_port, python_of, run, serving, write
from benchmarks.sites.content import AUTHORS, Article, Content, Markup

_TRAC = Markup(
    link="[{url} {text}]",
    picture="[{url} {text}]",
    heading="== {text} ==",
    item=" * {text}",
    callout="> '''{title}:''' {text}",
    row="|| {} || {} || {} ||",
    under_header="",
)
_TRAC_TICKETS = """
import json, sys
from trac.env import Environment
from trac.ticket import Ticket
for title, author, body, replies in json.load(sys.stdin):
    ticket = Ticket(Environment("project"))
    ticket.populate(dict(summary=title, reporter=author, description=body, status="new"))
    ticket.insert()
    for author, text in replies:
        ticket.save_changes(author, text)
"""


def trac(content: Content, folder: Path) -> AbstractContextManager[int]:
    """Trac: half of the articles are wiki pages, and half are tickets with comments."""

    def page(article: Article) -> str:
        return article.slug.title().replace("-", "")

    def url_of(article: Article) -> str:
        return (
            f"ticket:{article.number // 2}" if article.number % 2 == 0 else f"wiki:{page(article)}"
        )

    writer = content.writer(url_of, _TRAC)
    run(folder, "trac-admin", "project", "initenv", content.name, "sqlite:db/trac.db")
    # The stock help pages hold writers' links that we did not place.
    run(folder, "trac-admin", "project", "wiki", "remove", "*")
    write(folder / "pages/WikiStart", "[[TitleIndex]]")
    for article in content.articles[::2]:
        write(folder / "pages" / page(article), f"= {article.title} =\n\n{writer.body()}")
    run(folder, "trac-admin", "project", "wiki", "load", "pages")
    run(folder, "trac-admin", "project", "permission", "add", "anonymous", "authenticated")
    tickets = [(a.title, a.author, writer.body(), writer.replies()) for a in content.articles[1::2]]
    run(folder, python_of("trac-admin"), "-c", _TRAC_TICKETS, stdin=json.dumps(tickets))
    port = free_port()
    return serving(folder, port, "tracd", "-s", "-b", "127.0.0.1", "-p", port, "project")


def fossil(content: Content, folder: Path) -> AbstractContextManager[int]:
    """Fossil: wiki pages, and the timeline of their changes."""

    def command(*arguments: object, stdin: str = "") -> None:
        run(folder, "env", f"FOSSIL_HOME={folder}", "USER=alva", "fossil", *arguments, stdin=stdin)

    writer = content.writer(lambda article: f"/wiki?name={article.slug}")
    command("init", "site.fossil", "--project-name", content.name)
    for article in content.articles:
        options = ["-M", "text/x-markdown", "-R", "site.fossil"]
        command("wiki", "create", article.slug, *options, stdin=writer.body())
    command("user", "capabilities", "nobody", "ghjknorz", "-R", "site.fossil")
    settings = "('index-page', '/wcontent', 0), ('auto-hyperlink', 0, 0)"
    command("sql", "-R", "site.fossil", f"REPLACE INTO config VALUES {settings}")
    port = free_port()
    server = ["fossil", "server", "--nojail", "--port", f"127.0.0.1:{port}", "site.fossil"]
    return serving(folder, port, "env", f"FOSSIL_HOME={folder}", *server)


_GITEA = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = {root}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
LANDING_PAGE = /alva/handbook/issues
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[api]
ENABLE_SWAGGER = false
"""


@contextmanager
def gitea(content: Content, folder: Path) -> Iterator[int]:
    """Gitea: one repository, whose issues are the articles."""
    port, password = free_port(), "only-on-loopback"
    write(folder / "app.ini", _GITEA.format(port=port, root=os.geteuid() == 0))
    program = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    run(folder, *program, "migrate")
    for name in AUTHORS:
        account = ["--username", name, "--password", password, "--email", f"{name}@example.org"]
        run(folder, *program, "admin", "user", "create", *account, "--must-change-password=false")

    def post(author: str, path: str, **fields: object) -> None:
        login = base64.b64encode(f"{author}:{password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        url = f"http://127.0.0.1:{port}/api/v1/{path}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(urllib.request.Request(url, json.dumps(fields).encode(), headers)).close()

    writer = content.writer(lambda a: f"http://127.0.0.1:{port}/alva/handbook/issues/{a.number}")
    with serving(folder, port, *program, "web"):
        post("alva", "user/repos", name="handbook", auto_init=True)
        for a in content.articles:
            post(a.author, "repos/alva/handbook/issues", title=a.title, body=writer.body())
            for author, text in writer.replies():
                post(author, f"repos/alva/handbook/issues/{a.number}/comments", body=text)
        yield port
