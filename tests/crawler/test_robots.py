import pytest

from crawler.robots import Robots

URL = "https://example.org/private"
OPEN, CLOSED = "Allow: /\n", "Disallow: /private\n"


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        (f"User-agent: link\n{OPEN}\nUser-agent: *\n{CLOSED}", False),
        (f"User-agent: linkroles-beta\n{OPEN}\nUser-agent: *\n{CLOSED}", False),
        (f"User-agent: linkroles2\n{CLOSED}", True),
        (f"User-agent: roles\n{CLOSED}", True),
        (f"User-agent: linkroles/0.1\n{CLOSED}", False),
        (f"user-agent : LINKROLES # us\n{CLOSED}", False),
        (f"User-agent: *\n{CLOSED}User-agent: linkroles\nDisallow:\n", True),
        (f"User-agent: *\n{CLOSED}User-agent: linkroles\n", True),
        (
            f"User-agent: linkroles\nAllow: /a\nUser-agent: b\n{OPEN}"
            f"User-agent: linkroles\n{CLOSED}",
            False,
        ),
        (f"User-agent: linkroles\n\nUser-agent: other\n{CLOSED}", False),
        (f"User-agent: linkroles\nSitemap: /s.xml\nUser-agent: other\n{CLOSED}", False),
        (f"User-agent: linkroles\nCrawl-delay: 1\nNoindex: /\nUser-agent: other\n{CLOSED}", False),
        (f"User-agent: linkroles\nDisallow:\nUser-agent: other\n{CLOSED}", True),
        (f"{CLOSED}User-agent: *\n", True),
        ("\ufeffUser-agent: *\rDisallow: /*vate$\r", False),
        (f"User-agent: *\n{CLOSED}Allow: /private\n", True),
    ],
)
def test_groups_are_chosen_as_rfc_9309_says(text, allowed):
    assert Robots(text.encode(), "linkroles").allows(URL) is allowed


def test_the_delay_and_the_sitemaps():
    text = (
        "Sitemap: /a\nUser-agent: linkroles\nCrawl-delay: 2\nUser-agent: b\nsitemap:/b\nAllow: /\n"
    )
    robots = Robots(f"{text}User-agent: *\nCrawl-delay: 9".encode(), "LinkRoles/0.1 (a crawler)")
    assert (robots.delay, robots.sitemaps) == (2, ["/a", "/b"])
    assert Robots(b"User-agent: *\nRequest-rate: 1/5s", "linkroles").delay == 5
