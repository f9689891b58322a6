import pytest
from scrapy.http import HtmlResponse

from crawler.linkextractors import RoleLinkExtractor
from dataset import InputError
from tests.support import buttons, menu, prose, run

HTML = menu("/a", "/a", "/film.mp4") + prose("/b#part", "https://other.example/") + buttons("/c")
SPIDER = """
from scrapy.spiders import CrawlSpider, Rule
from crawler.linkextractors import RoleLinkExtractor

class Reader(CrawlSpider):
    name = "reader"
    start_urls = [{seed!r}]
    rules = [Rule(RoleLinkExtractor("suggestion"), follow=True)]
    custom_settings = dict(TELNETCONSOLE_ENABLED=False, REMOTE_CONTROL_ENABLED=False)
"""


def urls(*roles, **options):
    response = HtmlResponse("https://example.org/", body=HTML.encode())
    links = RoleLinkExtractor(*roles, **options).extract_links(response)
    return [link.url.removeprefix("https://example.org") for link in links]


def test_it_yields_the_roles_asked_for():
    assert urls() == ["/a", "/b", "https://other.example/"]
    assert urls("action") == ["/c"]
    assert urls("navigation", unique=False) == ["/a", "/a"]
    assert urls(allow_domains="example.org", deny="/a") == ["/b"]
    with pytest.raises(InputError, match="menus"):
        urls("menus")


def test_it_works_in_a_crawl_spider(serve, tmp_path):
    site = serve({"/": menu("/a") + prose("/b") + buttons("/c"), "/b": prose("/d"), "/d": "<p>"})
    (tmp_path / "reader.py").write_text(SPIDER.format(seed=site.url))
    run("scrapy", "runspider", "reader.py", cwd=tmp_path)
    assert site.paths == ["/", "/b", "/d"]
