"""Small sites whose roles are known because we wrote them. No class name gives them away."""

import random

SITE = "https://kiln.example"
WORDS = (
    "glaze clay kiln wheel slip firing shelf cone oxide bowl rim foot handle test tile ash "  # noqa: SIM905
    "flux silica cooling crack colour batch recipe sieve brush layer surface body".split()
)
NOTICE = (
    "<div class=n><p>We keep a few small files on your computer so that the site works, as "
    '<a href="/small-files">our statement on the matter</a> explains at some length.</p></div>'
)


def words(rng, count):
    return " ".join(rng.choices(WORDS, k=count))


def paragraph(rng, link=""):
    return f"<p>{words(rng, 14).capitalize()} {link} {words(rng, 9)}.</p>"


def citation(rng, posts):
    """A writer's link. Only those have addresses that end in ?w."""
    target = rng.choice([f"/p{rng.randrange(posts)}", f"https://{rng.choice(WORDS)}.example/a"])
    return f'<a href="{target}?w">{words(rng, 3)}</a>'


def page(body):
    menu = '<div class=m><a href="/">Start</a> <a href="/all">Everything</a></div>'
    return f"<!doctype html><title>Kiln</title>{menu}{body}{NOTICE}"


def blog(posts=30, seed=0, wrapper="product"):
    """Posts whose text is in a misleadingly named box, list pages with excerpts, and an index."""
    rng, pages, teasers = random.Random(seed), {}, []
    for number in range(posts):
        title, opening = words(rng, 4).capitalize(), paragraph(rng, citation(rng, posts))
        extra = [
            f"<ul><li>{citation(rng, posts)}<li>{citation(rng, posts)}</ul>",
            f"<table><tr><td>{words(rng, 2)}<td>{citation(rng, posts)}</table>",
            f"<h3>1. {citation(rng, posts)}</h3>{paragraph(rng)}",
            f"<div class=k><p>The long form of this is {citation(rng, posts)} for now.</p></div>",
            "",
        ][number % 5]
        credit = (
            "<p>If anything on this page is wrong or out of date, please compare it with "
            f'<a href="/drafts/{number}">the first draft</a> before you write to us.</p>'
        )
        text = opening + paragraph(rng) + extra + credit
        pages[f"{SITE}/p{number}"] = page(f"<h1>{title}</h1><div class={wrapper}>{text}</div>")
        more = f'<a class=x href="/p{number}">Carry on with {title}</a></p>'
        excerpt = f"<div class=e>{opening.replace('</p>', ' ' + more)}</div>"
        teasers.append((f'<a href="/p{number}">{title}</a>', excerpt))
    for number in range(8):
        chosen = rng.sample(teasers, 5)
        pages[f"{SITE}/list{number}"] = page("".join(f"<h2>{a}</h2>{b}" for a, b in chosen))
    index = "".join(f"<li>{link}" for link, _ in teasers)
    pages[f"{SITE}/all"] = page(f"<div class={wrapper}><ul>{index}</ul></div>")
    return pages


def right_role(href):
    return "suggestion" if href.endswith("?w") else "navigation"
