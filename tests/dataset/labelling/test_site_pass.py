import gc
import random
import tracemalloc

import pytest

from dataset import Labeller, label_page, label_site
from dataset.common.parallel import in_order
from dataset.labelling.site import stored
from dataset.labelling.site.sample import PageLinks, SiteSample
from dataset.pages.visits import Visit
from dataset.roles import ROLES
from dataset.storage.crawl import Crawl
from dataset.storage.parts import visit_tables
from dataset.storage.writing import exclusive
from tests.dataset.labelling.sites import SITE, blog, right_role
from tests.support import dataset, prose, rows, write_warc

LABELS = ("source", "position", "role", "rule", "confidence", "slot")


def together(pages, labeller=None):
    responses = [(html, url) for url, html in pages.items()]
    return labeller.label_site(responses) if labeller else label_site(responses)


def mistakes(pages):
    return [(p.url, link) for p in pages for link in p if link.role != right_role(link.href)]


def ingest(folder, pages, *options, archives=1):
    folder.mkdir(exist_ok=True)
    items = list(pages.items())
    files = [write_warc(folder / f"{n}.warc.gz", dict(items[n::archives])) for n in range(archives)]
    dataset("ingest", *files, "--out", folder / "crawl", *options)
    return folder / "crawl"


@pytest.mark.parametrize(("seed", "wrapper"), [(0, "product"), (1, "sidebar"), (2, "zz")])
def test_the_site_shows_what_no_single_page_does(seed, wrapper):
    pages = blog(seed=seed, wrapper=wrapper)
    assert len(mistakes(label_page(html, url) for url, html in pages.items())) > 30
    assert mistakes(together(pages)) == []


def test_a_page_alone_keeps_its_own_roles():
    html = blog()[f"{SITE}/p0"]
    assert list(together({f"{SITE}/p0": html})[0]) == list(label_page(html, f"{SITE}/p0"))


def test_a_site_whose_only_sentence_cites_many_pages_keeps_its_suggestions():
    pages = together({f"{SITE}/{n}": prose(f"/{n + 1}", "/hub") for n in range(20)})
    assert {role for page in pages for role in page.role} == {"suggestion"}


def test_copies_of_a_post_do_not_make_its_text_the_templates():
    pages = blog()
    pages |= {f"{SITE}/p0?reply={n}": pages[f"{SITE}/p0"] for n in range(150)}
    assert together(pages)[0].role[2] == "suggestion"  # the link in its first sentence


def test_what_users_repeat_stays_theirs():
    signature = (
        '<div class=comment><div class=signature>All of my glaze tests are on <a href="'
        'https://ann.example/?w">my own pages</a>, with photographs of each.</div></div>'
    )
    assert mistakes(together({url: html + signature for url, html in blog().items()})) == []


def test_sites_do_not_mix():
    other = {url.replace("kiln", "wheel"): html for url, html in blog(seed=5).items()}
    apart = together(blog()) + together(other)
    assert list(map(list, together(blog() | other))) == list(map(list, apart))


def test_a_crawl_has_the_same_roles_in_any_order_and_counts_them(tmp_path):
    pages = blog(posts=120)  # more than a slot's sample holds
    shuffled = dict(random.Random(0).sample(list(pages.items()), len(pages)))
    one, other = ingest(tmp_path / "a", pages), ingest(tmp_path / "b", shuffled, archives=3)
    assert sorted(rows(one / "links", *LABELS)) == sorted(rows(other / "links", *LABELS))
    by_api = {page.url: page for page in together(pages)}
    for source, position, role, rule in rows(other / "links", *LABELS[:4]):
        assert (role, rule) == (by_api[source].role[position], by_api[source].rule[position])
    for url, *counts in rows(other / "pages", "url", *ROLES):
        assert counts == [by_api[url].role.count(role) for role in ROLES]


def test_the_pass_is_renewed_when_a_crawl_grows_and_else_writes_nothing(tmp_path):
    pages, labeller = list(blog().items()), Labeller.load()
    crawl = Crawl(folder := ingest(tmp_path, dict(pages[:2])))

    def wrong():
        return [h for h, role in rows(folder / "links", "href", "role") if role != right_role(h)]

    assert wrong()
    with exclusive(crawl):
        more = [
            Visit(url, 200, page=label_page(html, url), labeller=labeller.version)
            for url, html in pages[2:]
        ]
        crawl.commit("more", visit_tables(more))
        stored.run_site_pass(crawl, labeller, in_order)
        assert wrong() == []
        version = crawl.version()
        stored.run_site_pass(crawl, labeller, in_order)
        assert crawl.version() == version


def test_a_pass_that_is_cut_short_changes_nothing_and_can_be_run_again(tmp_path):
    (weights := tmp_path / "none.csv").write_text(
        "rule,when,suggestion,action\ntemplate,,-1,-1\nsite:own-text,,0,0\n"
    )
    crawl = Crawl(folder := ingest(tmp_path, blog(), "--weights", weights, archives=3))

    def cut_short(work, jobs):
        yield work(next(iter(jobs)))
        raise KeyboardInterrupt

    with exclusive(crawl):
        with pytest.raises(KeyboardInterrupt):
            stored.run_site_pass(crawl, Labeller.load(), cut_short)
        assert set(rows(folder / "links", "role")) == {("navigation",)}
        stored.run_site_pass(crawl, Labeller.load(), in_order)
    assert all(role == right_role(href) for href, role in rows(folder / "links", "href", "role"))


def test_a_sample_does_not_depend_on_the_order_of_pages():
    def sampled(numbers):
        sample = SiteSample()
        for n in numbers:
            sample.add(PageLinks(f"{SITE}/{n % 150}?{n}", ["s p a"], [0], [0], [f"/{n}"], ["x"]))
        return sample.slots["s p a"].rows_by_page()

    assert sampled(range(300)) == sampled(random.Random(0).sample(range(300), 300))


def test_a_sample_does_not_grow_with_the_site():
    def bytes_held(pages):
        gc.collect()  # empties the free lists, whose tuples would go uncounted
        tracemalloc.start()
        sample = SiteSample()
        for n in range(pages):
            targets = [f"{SITE}/{n}/{link}" for link in range(20)]
            sample.add(
                PageLinks(f"{SITE}/{n}", ["s p a"] * 20, [0] * 20, [n] * 20, targets, targets)
            )
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return held

    assert bytes_held(3_000) < 1.3 * bytes_held(300)


def test_slots_outlast_a_new_crawl_and_tell_places_apart():
    def slots(post, state):
        html = (
            f'<nav><ul><li><a class="{state} item" href="/a">A</a></ul></nav>'
            f'<article class="post-{post} post tag-{state}"><div class=entry-content>'
            f'<p>See <em><a href="/b{post}">this</a></em>. <a class=more href="/c">More</a></p>'
        )
        return label_page(html, f"{SITE}/{post}").slot

    assert slots(1, "active") == slots(22, "odd")
    assert slots(1, "active") == [
        "kiln.example nav ul a.item",
        "kiln.example article.post div.entry-content p a",
        "kiln.example article.post div.entry-content p a.more",
    ]


def test_a_slot_rule_decides_its_whole_slot_and_outlasts_the_pass(tmp_path):
    (rules := tmp_path / "rules.toml").write_text(
        "[[rule]]\nname = 'notice'\nrole = 'action'\nslot = 'kiln.example div.n p a'\n"
    )
    links = rows(ingest(tmp_path, blog(), "--rules", rules) / "links", "href", "role", "rule")
    assert {link for link in links if link[1] == "action"} == {
        ("/small-files", "action", "user:notice")
    }
    assert all(role == right_role(href) for href, role, _ in links if href != "/small-files")


def test_weights_without_site_rules_get_the_built_in_ones(tmp_path):
    built_in = Labeller.load().weights
    own = [
        line
        for line in built_in.dump().splitlines()
        if line.split(",")[0]
        not in {name for name, rule in built_in.rules.items() if rule.needs_site}
    ]
    (weights := tmp_path / "weights.csv").write_text("\n".join(own))
    assert mistakes(together(blog(), Labeller.load(weights=weights))) == []


def test_explain_gives_the_sites_evidence(tmp_path):
    links = dataset("explain", ingest(tmp_path, blog()), "--url", f"{SITE}/p0")
    assert [link["role"] for link in links] == [right_role(link["href"]) for link in links]
    notice, credit = links[-1], links[-2]
    assert "This text is on 100% of pages, with this target." in notice["site"]
    assert "The words round it are on 77% of pages." in credit["site"]  # 30 of 39
    assert "most pages" in notice["reason"]
    assert notice["rule"] in notice["evidence"]


def test_score_and_refit_take_slot_rules_and_need_no_markup(tmp_path):
    crawl = ingest(tmp_path, blog())
    (tmp_path / "0.warc.gz").unlink()
    (rules := tmp_path / "rules.toml").write_text(
        "[[rule]]\nrole = 'action'\nslot = 'kiln.example div.m a'\ntext = 'start'\n"
    )
    (labels := tmp_path / "labels.csv").write_text(f"source,href,role\n{SITE}/p0,/,navigation\n")
    confusion = dataset("score", crawl, labels, "--rules", rules)["confusion"]
    assert (confusion["action"]["navigation"], confusion["navigation"]["navigation"]) == (38, 1)
    figures = dataset("refit", crawl, "--rules", rules, "--out", tmp_path / "weights.csv")
    assert (figures["links"], figures["right_before"], figures["right_after"]) == (39, 0, 39)
