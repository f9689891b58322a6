"""Recipes for forums and wikis on Django. Entering what each returns gives the site's port."""

import json
from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.sites.capture import free_port, python_of, run, serving, write
from benchmarks.sites.content import NO_TABLES, Content, Writer

# Each program's script follows this one, in the project's shell.
_READ_ARTICLES = """
import json, sys
from django.contrib.auth.models import User
articles = json.load(sys.stdin)
def user(name):
    from django.contrib.auth.models import User
    return User.objects.get_or_create(username=name, email=name + "@example.org")[0]
"""

_MACHINA_SETTINGS = """
import machina
INSTALLED_APPS += ["mptt", "haystack", "widget_tweaks", "machina"] + [
    "machina.apps.forum" + app for app in (
        "", "_conversation", "_conversation.forum_attachments", "_conversation.forum_polls",
        "_feeds", "_moderation", "_search", "_tracking", "_member", "_permission")]
MIDDLEWARE += ["machina.apps.forum_permission.middleware.ForumPermissionMiddleware"]
TEMPLATES[0]["DIRS"] = [machina.MACHINA_MAIN_TEMPLATE_DIR]
TEMPLATES[0]["OPTIONS"]["context_processors"] += ["machina.core.context_processors.metadata"]
CACHES = dict.fromkeys(
    ["default", "machina_attachments"],
    {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"})
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
MACHINA_MARKUP_LANGUAGE = ("machina.core.markdown.markdown", {"extras": ["tables"]})
"""
_MACHINA = """
from machina.core.db.models import get_model
Forum, Topic, Post = (
    get_model("forum", "Forum"), get_model("forum_conversation", "Topic"),
    get_model("forum_conversation", "Post"))
for allowed in get_model("forum_permission", "ForumPermission").objects.filter(codename__in=[
        "can_see_forum", "can_read_forum", "can_start_new_topics", "can_reply_to_topics"]):
    get_model("forum_permission", "UserForumPermission").objects.create(
        permission=allowed, anonymous_user=True, has_perm=True)
for a in articles:
    forum = Forum.objects.get_or_create(name=a["section"], type=Forum.FORUM_POST)[0]
    topic = Topic.objects.create(
        forum=forum, poster=user(a["author"]), subject=a["title"], type=0, status=0)
    for author, text in a["posts"]:
        Post.objects.create(topic=topic, poster=user(author), subject=a["title"], content=text)
"""
_SPIRIT = """
from spirit.category.models import Category
from spirit.comment.models import Comment
from spirit.core.utils.markdown import Markdown
from spirit.topic.models import Topic
for a in articles:
    category = Category.objects.get_or_create(title=a["section"])[0]
    topic = Topic.objects.create(
        user=user(a["author"]), category=category, title=a["title"], comment_count=len(a["posts"]))
    for author, text in a["posts"]:
        Comment.objects.create(
            user=user(author), topic=topic, comment=text, comment_html=Markdown().render(text))
"""
_WIKI_SETTINGS = """
INSTALLED_APPS += [
    "django.contrib.sites", "django.contrib.humanize", "django_nyt", "mptt", "sekizai",
    "sorl.thumbnail", "wiki", "wiki.plugins.attachments", "wiki.plugins.macros"]
TEMPLATES[0]["OPTIONS"]["context_processors"] += ["sekizai.context_processors.sekizai"]
SITE_ID, WIKI_ANONYMOUS_WRITE, WIKI_ANONYMOUS_CREATE = 1, True, True
"""
_WIKI = """
from wiki.models import URLPath
root = URLPath.create_root(title="Contents", content="[article_list depth:2]")
for a in articles:
    URLPath.create_urlpath(root, a["slug"], title=a["title"], content=a["posts"][0][1])
"""


def machina(content: Content, folder: Path) -> AbstractContextManager[int]:
    """django-machina, a forum where guests may post."""
    forums = list(dict.fromkeys(article.section for article in content.articles))
    writer = content.writer(
        lambda a: f"/forum/{a.section}-{forums.index(a.section) + 1}/topic/{a.slug}-{a.number}/"
    )
    _start_project(folder, _MACHINA_SETTINGS, "machina.urls")
    return _fill_and_serve(folder, content, writer, _MACHINA)


def spirit(content: Content, folder: Path) -> AbstractContextManager[int]:
    """Spirit, a forum."""
    writer = content.writer(lambda article: f"/topic/{article.number}/{article.slug}/", NO_TABLES)
    run(folder, "spirit", "startproject", "project")
    run(folder / "project", python_of("django-admin"), "manage.py", "createcachetable")
    return _fill_and_serve(folder, content, writer, _SPIRIT)


def wiki(content: Content, folder: Path) -> AbstractContextManager[int]:
    """django-wiki, which guests may edit."""
    writer = content.writer(lambda article: f"/{article.slug}/")
    _start_project(folder, _WIKI_SETTINGS, "wiki.urls")
    return _fill_and_serve(folder, content, writer, _WIKI)


def _start_project(folder: Path, settings: str, urls: str) -> None:
    run(folder, "django-admin", "startproject", "project")
    with (folder / "project/project/settings.py").open("a") as file:
        file.write(settings)
    routes = f"from django.urls import include, path\nurlpatterns = [path('', include({urls!r}))]"
    write(folder / "project/project/urls.py", routes)


def _fill_and_serve(
    folder: Path, content: Content, writer: Writer, script: str
) -> AbstractContextManager[int]:
    articles = [
        vars(article) | {"posts": [(article.author, writer.body()), *writer.replies()]}
        for article in content.articles
    ]
    project, manage, port = (
        folder / "project",
        [python_of("django-admin"), "manage.py"],
        free_port(),
    )
    run(project, *manage, "migrate")
    filling = _READ_ARTICLES + script
    run(project, *manage, "shell", "-c", filling, stdin=json.dumps(articles, default=str))
    return serving(project, port, *manage, "runserver", "--noreload", f"127.0.0.1:{port}")
