import pytest

from dataset import InputError, Labeller, label_page
from tests.support import column, dataset, menu, prose, rows, write_csv, write_warc

URL = "https://example.org/post"
POST = '<div class="post-body"><p>Most of what I know about proofing dough overnight came from {}, '
POST += "which is short and has good photographs.</p></div>"
COMMENT = '<div class="comment"><div class="comment-author">{}</div><p>Nice loaf.</p></div>'


@pytest.mark.parametrize(
    ("html", "role"),
    [
        ('<a href="/posts/4/edit">Edit</a>', "action"),
        ('<nav><a href="/konto">Anmelden</a></nav>', "action"),
        ('<a href="/start">登录</a>', "action"),
        ('<a href="mailto:ann@example.org">Ann</a>', "action"),
        ('<nav><a href="#">Products</a></nav>', "action"),
        (POST.format('<a href="javascript:go()">this guide</a>'), "action"),
        ('<a href="https://social.example/share?url=https%3A%2F%2Fa.b"><svg></svg></a>', "action"),
        ('<a class="button" href="/trial">Start free trial</a>', "action"),
        ('<a class="button" href="/guide.pdf">Download</a>', "action"),
        (POST.format('<a href="/w?title=Rye&action=edit&redlink=1">rye</a>'), "action"),
        (POST.format('<a href="/guide.pdf">an old pamphlet</a>'), "suggestion"),
        (POST.format('<a href="https://other.example/a">this guide</a>'), "suggestion"),
        (POST.format('<a href="/q/4/edit-a-recipe">How to edit a recipe</a>'), "suggestion"),
        (POST.format('<a class="mention" href="/users/ann">@ann</a>'), "navigation"),
        (POST.format('<sup><a href="#cite_note-1">[1]</a></sup>'), "navigation"),
        ('<div class="tags"><a rel="tag" href="/tags/email">email</a></div>', "navigation"),
        ('<nav><a href="/contact">Contact us</a></nav>', "navigation"),
        ('<h2>Close<a class="headerlink" href="#file.close">¶</a></h2>', "navigation"),
        ('<p>It all began with <a href="/b">an old note</a> on rye.</p>', "suggestion"),
        (POST.format('<a href="/wiki/Vote" title="Vote">vote</a>'), "suggestion"),
        ('<article><p><b>Read also:</b> <a href="/2023/b">Ten loaves</a></p>', "suggestion"),
        ('<nav><ul><li><a href="../edit/">Edit a file</a></ul></nav>', "navigation"),
        ('<a href="../delete/">Next</a>', "navigation"),
        ('<h2><a href="#login">Login</a></h2>', "navigation"),
        ('<a href="#Kiln.delete">delete</a>', "navigation"),
        ('<a href="/topic/4/share-your-pots/">Share your pots</a>', "navigation"),
        ('<a href="/edit-post/3">Edit post</a>', "action"),
        ('<a href="/sign-up-2/">Sign up</a>', "action"),
        ('<a href="/p/12/write-a-review">Write a review</a>', "action"),
        ('<a href="/post/4/add-comment">Add comment</a>', "action"),
        ('<a href="/report?format=csv">Comma-delimited text</a>', "action"),
        ('<nav><a href="/wiki/Stieg_Larsson">Stieg Larsson</a></nav>', "navigation"),
        ('<nav><a href="/edit%C3%B6rler">Ekip</a></nav>', "navigation"),
        ('<nav><a href="/voteño">Voteño</a></nav>', "navigation"),
        ('<a href="/all.rss.xml">Everything</a>', "action"),
        ('<nav><a href="/soutien">Faire un don</a></nav>', "action"),
        ('<nav><a href="/markt/neu">Anzeige aufgeben</a></nav>', "action"),
        ('<a class="btn" href="/form/">お問い合わせはこちら</a>', "action"),
        (
            '<a href="https://x.example/b?u=https%3A%2F%2Fexample.org%2Fpost"><svg></svg></a>',
            "action",
        ),
        ('<ul class="tabs"><li><a href="#pane-2" data-tab="2">Details</a></ul>', "action"),
        (POST.format('<a class="auto-link" href="/topics/rye">rye</a>'), "navigation"),
        ('<a href="#content">Skip to content</a>', "navigation"),
        ('<a rel="next" href="?page=2">Next</a>', "navigation"),
        ('<footer><a href="https://twitter.com/crumb">Twitter</a></footer>', "navigation"),
        (
            '<div class="related"><ul><li><a href="/b">Ten ways with rye</a></ul></div>',
            "navigation",
        ),
        (
            COMMENT.format('<a rel="external nofollow" href="https://a.example/">Ann</a>'),
            "navigation",
        ),
    ],
)
def test_roles_follow_their_definitions(html, role):
    assert label_page(html, URL).role == [role]


def test_the_demo_site_is_labelled_as_it_was_written(demo_crawl):
    for target, text, role, region in rows(
        demo_crawl / "links", "target", "text", "role", "region"
    ):
        if target.endswith(("/vote", "/edit", "/share", "/ask", "/login", "@crumb.example")):
            assert role == "action", text
        elif "crumb.example" not in target:
            assert role == "suggestion", text
        elif "/questions/" not in target or region == "sidebar":
            assert role == "navigation", text


def test_a_users_first_matching_rule_wins(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        "[[rule]]\nname = 'shop'\nrole = 'Action'\nurl = '/b$'\n"
        "[[rule]]\nrole = 'suggestion'\ncss = 'nav'\ntext = '^section$'\n"
        "[[rule]]\nrole = 'action'\npage = '/elsewhere'\n"
    )
    page = Labeller.load(rules).label(menu("/a", "/b") + "<a href=/c>Home</a>", URL)
    assert page.role == ["suggestion", "action", "navigation"]
    assert page.rule[:2] == ["user:2", "user:shop"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[rule]]\nrole = 'menu'\nurl = 'a'", "role must be"),
        ("[[rule]]\nrole = 'action'", "at least one"),
        ("[[rule]]\nrole = 'action'\nurl = '('", "regular expression"),
        ("[[rule]]\nrole = 'action'\ncss = 'a['", "CSS selector"),
        ("[[rule]]\nrole = 'action'\nselector = 'a'", "'selector'"),
        ("[rule]\nrole = 'action'", r"\[\[rule\]\]"),
        ("role: action", "TOML"),
    ],
)
def test_a_bad_rule_names_its_cause(tmp_path, text, cause):
    (rules := tmp_path / "rules.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Labeller.load(rules)


def test_explain_gives_each_link_its_evidence(tmp_path):
    (page := tmp_path / "a.html").write_text(menu("/a") + '<a href="mailto:a@b.example">Ann</a>')
    links = dataset("explain", page, "--url", URL)
    assert [link["role"] for link in links] == ["navigation", "action"]
    assert links[1]["rule"] == next(iter(links[1]["evidence"])) == "url:contact"


def test_score_matches_a_count_on_paper(tmp_path):
    html = menu("/a", "/a", "/b") + prose("/c") + '<a href="mailto:a@b.example">Ann</a>'
    dataset("ingest", write_warc(tmp_path / "a.warc.gz", {URL: html}), "--out", tmp_path / "crawl")
    labels = [
        ("source", "href", "occurrence", "role"),
        (URL, "/a", 0, "navigation"),
        (URL, "/a", 1, "Suggestion"),
        (URL, "/b", 0, "navigation"),
        (URL, "/c", 0, "suggestion"),
        (URL, "mailto:a@b.example", 0, "action"),
        (URL, "/gone", 0, "action"),
    ]
    score = dataset("score", tmp_path / "crawl", write_csv(tmp_path / "labels.csv", labels))
    f1 = [own["f1"] for own in score["classes"].values()]
    assert f1 == pytest.approx([80, 200 / 3, 100])
    assert score["macro"]["f1"] == pytest.approx(sum(f1) / 3)
    assert score["confusion"]["suggestion"] == {"navigation": 1, "suggestion": 1, "action": 0}
    assert (score["unmatched"], score["rules"]["url:contact"]["accuracy"]) == (1, 100)


def test_refitting_learns_corrections_and_keeps_the_rest(tmp_path):
    picks = '<div class="related"><ul><li><a href="/b">Ten ways with rye</a></ul></div>'
    pages = {f"{URL}{n}": picks + menu("/a") + '<a href="/login">Log in</a>' for n in range(30)}
    archive = write_warc(tmp_path / "a.warc.gz", pages)
    labels = [("source", "href", "role"), *((url, "/b", "suggestion") for url in list(pages)[:15])]
    weights = tmp_path / "weights.csv"
    figures = dataset("refit", archive, write_csv(tmp_path / "l.csv", labels), "--out", weights)
    assert (figures["right_before"], figures["right_after"]) == (0, 15)
    dataset("ingest", archive, "--out", tmp_path / "crawl", "--weights", weights)
    assert column(tmp_path / "crawl/links", "role") == ["suggestion", "navigation", "action"] * 30
