"""Articles and replies whose writers' links are marked, in the markup of any program."""

import random
import re
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

MARK = "\N{INVISIBLE SEPARATOR}"
"""Begins the text of each writer's link. The capture finds the links by it, and then removes it."""

AUTHORS = ("alva", "bruno", "chiara", "dmitri")
_PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Markup:
    """How a program's writers spell each element. The defaults are Markdown."""

    link: str = "[{text}]({url})"
    picture: str = "[![{text}](https://pictures.example/{name}.jpg)]({url})"
    heading: str = "## {text}"
    item: str = "- {text}"
    callout: str = "> **{title}:** {text}"
    row: str = "| {} | {} | {} |"
    under_header: str = "\n|---|---|---|"


NO_TABLES = Markup(row="{}: {}. {}\n", under_header="")


@dataclass(frozen=True)
class Article:
    """A page, post, topic or ticket. Numbers start at 1."""

    number: int
    title: str
    slug: str
    section: str
    tags: list[str]
    author: str
    day: date


def slugify(text: str) -> str:
    """Lower-case ASCII words joined by hyphens."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain.lower()))


class Content:
    """One site's articles. The site's name decides its theme and its writers' habits."""

    def __init__(self, name: str, language: str) -> None:
        self.name, self.language = name, language
        self._rng = rng = random.Random(name)
        self._phrases = _PHRASES[language]
        self._subjects = rng.choice(self._phrases["themes"]).split(", ")
        self.sections = [slugify(subject) for subject in rng.sample(self._subjects, 4)]
        self._link_share, self._outside_share = rng.uniform(0.08, 0.3), rng.uniform(0.2, 0.6)
        titles = {slugify(title): title for title in (self._title() for _ in range(200))}
        self.articles = [
            Article(
                number,
                titles[slug],
                slug,
                rng.choice(self.sections),
                [slugify(subject) for subject in rng.sample(self._subjects, rng.randint(1, 3))],
                rng.choice(AUTHORS),
                date(2023, 1, 1) + timedelta(days=17 * number),
            )
            for number, slug in enumerate(list(titles)[: rng.randint(30, 60)], 1)
        ]
        self._popularity = [rng.paretovariate(1.5) for _ in self.articles]

    def writer(self, url_of: Callable[[Article], str], markup: Markup | None = None) -> "Writer":
        """Writes for a program that serves each article at ``url_of(article)``."""
        return Writer(self, url_of, markup or Markup())

    def phrase(self, kind: str, **values: str) -> str:
        """A random phrase of a kind in phrases.toml, with its subjects filled in."""
        a, b = self._rng.sample(self._subjects, 2)
        return self._rng.choice(self._phrases[kind]).format(a=a, b=b, **values)

    def sentence(self, link: Callable[[], str]) -> str:
        """A sentence, which now and then holds a link."""
        if self._rng.random() < self._link_share:
            return self.phrase("linking", link=link())
        return self.phrase("sentences")

    def citation(self, url_of: Callable[[Article], str]) -> tuple[str, str]:
        """The text and the URL of a link, to an article or to another site."""
        rng, subject = self._rng, self._rng.choice(self._subjects)
        if rng.random() > self._outside_share:
            (article,) = rng.choices(self.articles, self._popularity)
            return rng.choice([article.title, subject, self.phrase("anchors")]), url_of(article)
        url = rng.choice(_PHRASES["outside"]).format(
            Name=slugify(subject).replace("-", "_").capitalize(),
            slug=slugify(self._title()),
            word=slugify(rng.choice(self._subjects)).replace("-", ""),
            number=rng.randrange(1000, 99999),
        )
        texts = [self._title(), subject, self.phrase("anchors"), url.split("/")[2]]
        return rng.choice(texts), url

    def fixed(self, kind: str) -> str:
        """The words of this language for a table's columns or a call-out's title."""
        return self._phrases[kind]

    def _title(self) -> str:
        title = self.phrase("titles")
        return title[0].upper() + title[1:]


class Writer:
    """Puts links in prose, tables, lists, headings, call-outs and pictures."""

    def __init__(self, content: Content, url_of: Callable[[Article], str], markup: Markup) -> None:
        self._content, self._url_of, self._markup = content, url_of, markup
        self._rng = random.Random(f"{content.name} writer")

    def body(self) -> str:
        """The text of an article."""
        extras = [self._table, self._list, self._listicle, self._callout, self._picture]
        blocks = [self.paragraph()]
        for _ in range(self._rng.randint(1, 3)):
            blocks += [self._heading(self._content.phrase("titles")), self.paragraph()]
            if self._rng.random() < 0.4:
                blocks.append(self._rng.choice(extras)())
        if self._rng.random() < 0.25:
            blocks += [self._heading(self._content.phrase("further")), self._list()]
        return "\n\n".join(blocks) + "\n"

    def replies(self) -> list[tuple[str, str]]:
        """The authors and texts of the comments on an article."""
        count = self._rng.randint(0, 4)
        return [(self._rng.choice(AUTHORS), self.paragraph(1, 3)) for _ in range(count)]

    def paragraph(self, least: int = 2, most: int = 6) -> str:
        """Some sentences."""
        count = self._rng.randint(least, most)
        return " ".join(self._content.sentence(self._link) for _ in range(count))

    def _link(self) -> str:
        text, url = self._content.citation(self._url_of)
        return self._markup.link.format(text=MARK + text, url=url)

    def _picture(self) -> str:
        text, url = self._content.citation(self._url_of)
        return self._markup.picture.format(text=MARK + text, url=url, name=slugify(text))

    def _heading(self, text: str) -> str:
        return self._markup.heading.format(text=text)

    def _remark(self) -> str:
        return self._content.phrase("sentences")

    def _list(self) -> str:
        remarks = self._rng.choice([0, 0.5, 1])
        items = [
            self._link() + (f": {self._remark()}" if self._rng.random() < remarks else "")
            for _ in range(self._rng.randint(2, 6))
        ]
        return "\n".join(self._markup.item.format(text=item) for item in items)

    def _listicle(self) -> str:
        entries = (f"{self._heading(f'{n}. {self._link()}')}\n\n{self.paragraph()}" for n in "123")
        return "\n\n".join(entries)

    def _callout(self) -> str:
        text = self._content.phrase("linking", link=self._link())
        return self._markup.callout.format(title=self._content.fixed("note"), text=text)

    def _table(self) -> str:
        row = self._markup.row.format
        rows = [row(*self._content.fixed("columns")) + self._markup.under_header]
        for _ in range(self._rng.randint(2, 5)):
            rows.append(row(self._content.phrase("titles"), self._link(), self._remark()))
        return "\n".join(rows)
