"""Markup on which a plain parse, or reading its links, takes quadratic time or memory."""


def numbered(pattern, n):
    return "".join(pattern.format(i) for i in range(n))


def attributes(n):
    return numbered(" x{}", n)


READ = {
    "fonts in paragraphs": lambda n: numbered('<p><font color="#{:06x}">line', n),
    "fonts in items": lambda n: "<ul>" + numbered("<li><FONT size={}><B>line", n),
    "fonts in lines": lambda n: numbered("<font size={}>line<br>", n),
    "styles before blocks": lambda n: "<p>" + numbered("<b id={}>", 900) + "<p>x" * n,
    "paired styles round items": lambda n: (
        "<li>" + numbered("<b id={}>", 900) + "<li>x</li>" * n + "</b>" * 900
    ),
    "styles closed in comments": lambda n: numbered("<p><b id={}>x<!--</b></p>-->", n),
    "styles closed out of scope": lambda n: numbered("<p><b id={}><object></b></object></p>", n),
    "misnested styles": lambda n: numbered("<b id={}><i><div>x</b></i></div>", n),
    "one heavy style": lambda n: f'<p><b title="{"x" * 9 * n}">' + "<p>x" * n,
    "one heavy link": lambda n: f'<p><a href="/{"x" * 9 * n}">' + "<p>x" * n,
    "attributes": lambda n: f"<p{attributes(5 * n)}>",
    "attributes among brackets": lambda n: "<p" + numbered(' x{}="><"', 3 * n) + ">",
    "attributes of an end tag": lambda n: f"</p{attributes(5 * n)}>",
    "bodies": lambda n: numbered("<body data-name-{}>", 3 * n),
    "stray end tags far down": lambda n: "<span>" * 3_900 + "</x>" * 5 * n,
    "rules far down": lambda n: "<div>" * 3_900 + "<hr>" * 5 * n + "</div>" * 3_900,
    "text among cells": lambda n: "<table>" + "some loose text<tr><td>x</td>" * n + "</table>",
    "text among stray tags": lambda n: "some loose text</x y=z>" * n,
    "text among stray cells": lambda n: "some loose text<td y=z></td>" * n,
    "links in objects": lambda n: "<a href=/x><object>" * 1_900 + "word " * 5 * n,
    "links in cells": lambda n: "<a href=/x><table><td>" * 900 + "word " * 5 * n,
    "paired links in links": lambda n: (
        "<a href=/x><marquee>" * 1_900 + "word " * 5 * n + "</marquee></a>" * 1_900
    ),
    "links in svg": lambda n: "<svg>" + "<a href=/x>" * 3_000 + "word " * 5 * n,
    "paragraphs in objects": lambda n: "<p><a href=/x></a><object>" * 1_900 + "word " * 5 * n,
    "blocks in links": lambda n: "<a href=/x><p>x</a><a href=/y><div>y</a></div>" * (n // 4),
    "options": lambda n: "<select><selectedcontent>" + "<option selected>x" * n + "</select>",
    "unclosed items": lambda n: "<ul>" + "<li><p>x" * n + "</ul><dl>" + "<dt>x<dd>y" * n,
    "unclosed cells": lambda n: "<table>" + "<tr><td><span>x<td><div>y" * n + "</table>",
    "paths": lambda n: "<svg>" + '<path d="M0 0"/>' * n + "<title/></svg>",
    "menus in menus": lambda n: "<nav>" * 3_000 + "word " * 5 * n,
    "open brackets": lambda n: "< " * 5 * n + "<a" * 5 * n + ">",
    "scripts": lambda n: "<script>'<div>'</script>" * n,
}

REFUSED = {
    "divs": ("too-deep", lambda n: "<div>" * n),
    "paired divs": ("too-deep", lambda n: "<div>" * n + "</div>" * n),
    "stray end tags": ("too-deep", lambda n: "<div></span>" * n),
    "end tags in comments": ("too-deep", lambda n: "<div><!-- > </div> -->" * n),
    "end tags in values": ("too-deep", lambda n: "<div title='></div>'>" * n),
    "end tags in scripts": ("too-deep", lambda n: "<div><script></div></script>" * n),
    "end tags out of scope": ("too-deep", lambda n: "<span><div></span></div>" * n),
    "empty-element syntax": ("too-deep", lambda n: "<svg>" + "<div/>" * n),
    "long names": ("too-deep", lambda n: "<my-element-a></my-element-b>" * n),
    "headings in links": ("too-deep", lambda n: "<h1><a>" * n),
    "options in spans": ("too-deep", lambda n: "<span><option>" * n),
    "cells outside a table": ("too-deep", lambda n: "<td><span>" * n),
    "tables": ("too-deep", lambda n: "<table><tr><td>" * n),
    "objects": ("too-deep", lambda n: "<object>" * n),
    "templates": ("too-deep", lambda n: "<template>" * n),
    "items in definitions": ("too-deep", lambda n: "<li><dd>" * n),
    "groups in svg": ("too-deep", lambda n: "<svg>" + "<g>" * n),
    "inputs in svg": ("too-deep", lambda n: "<svg>" + "<input>" * n),
    "style in svg": ("too-deep", lambda n: "<svg><style>" + "<g>" * n),
    "tag names": ("too-many-names", lambda n: numbered("<x{0}></x{0}>", 12 * n)),
    "attribute names": ("too-many-names", lambda n: numbered("<br x{}>", 24 * n)),
    "base": ("too-long-base", lambda n: f'<base href="/{"x" * n * 2}/">' + "<a href=y></a>" * n),
}
