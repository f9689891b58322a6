"use strict";
// Everything from a crawl is set as text, never as markup; pages go in a frame without scripts.
const ROLES = ["navigation", "suggestion", "action"];
const KEYS = { n: ROLES[0], s: ROLES[1], a: ROLES[2], 1: ROLES[0], 2: ROLES[1], 3: ROLES[2] };
const ROWS_PER_SCREEN = 25;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const unpack = (row) => Object.fromEntries(data.fields.map((name, at) => [name, row[at]]));
const keyOf = (link) => JSON.stringify([link.source, link.href, link.occurrence]);
const painters = [];

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Corrections

const store = `linkroles-${data.id}`;
const corrections = new Map();
try {
  for (const [key, label] of JSON.parse(localStorage.getItem(store) ?? "[]")) corrections.set(key, label);
} catch {} // a browser may deny storage to files; corrections then last until the tab closes

const roleOf = (link) => corrections.get(keyOf(link))?.role ?? link.role;
const isCorrected = (link) => corrections.has(keyOf(link));

function correct(link, role) {
  const { source, href, occurrence, text } = link;
  if (role) corrections.set(keyOf(link), { source, href, occurrence, text, role });
  else corrections.delete(keyOf(link));
  try {
    localStorage.setItem(store, JSON.stringify([...corrections]));
  } catch {}
  painters.forEach((paint) => paint());
}

function onKey(event, link) {
  if (event.ctrlKey || event.metaKey || event.altKey) return false;
  const key = event.key.toLowerCase();
  if (!KEYS[key] && key !== "u") return false;
  event.preventDefault();
  correct(link, KEYS[key]);
  return true;
}

function choice(link) {
  const buttons = ROLES.map((role) => {
    const button = element("button", { className: role, tabIndex: -1 }, role);
    button.onclick = () => correct(link, role);
    return button;
  });
  const paint = () => buttons.forEach((b, at) => b.setAttribute("aria-pressed", ROLES[at] === roleOf(link)));
  paint();
  return Object.assign(element("span", { className: "choice" }, ...buttons), { paint });
}

function download() {
  const cell = (value) => `"${String(value).replace(/^(?='*\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const lines = [...corrections.values()].map((label) => Object.values(label).map(cell).join(","));
  const file = new Blob(["\ufeffsource,href,occurrence,text,role\n", lines.join("\n"), "\n"], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
}

function setUpDownload() {
  const button = byId("download");
  button.onclick = download;
  painters.push(() => {
    button.disabled = !corrections.size;
    button.textContent = `Download corrections (${corrections.size})`;
  });
}

// The table

function tableRow(link) {
  const buttons = choice(link);
  const row = element(
    "tr",
    { tabIndex: 0 },
    element("td", { title: link.target }, link.text || "(no text)", element("small", {}, link.target)),
    element("td", { title: link.source }, element("small", {}, link.source)),
    element("td", {}, buttons),
    element("td", { title: link.rule }, link.rule),
    element("td", { className: "number" }, `${Math.floor(100 * link.confidence)}%`),
  );
  row.paint = () => {
    buttons.paint();
    row.classList.toggle("corrected", isCorrected(link));
  };
  row.onkeydown = (event) => {
    const up = ["ArrowUp", "k"].includes(event.key);
    if (!(up || ["ArrowDown", "j"].includes(event.key) || onKey(event, link))) return;
    event.preventDefault();
    (up ? row.previousElementSibling : row.nextElementSibling)?.focus();
  };
  row.paint();
  return row;
}

function setUpTable() {
  const links = data.links.map(unpack);
  const haystacks = links.map((link) => `${link.text} ${link.target} ${link.source} ${link.rule}`.toLowerCase());
  let found = links;
  let first = 0;

  function show(start) {
    first = start;
    const shown = found.slice(first, first + ROWS_PER_SCREEN);
    byId("rows").replaceChildren(...shown.map(tableRow));
    const range = `${first + 1} to ${first + shown.length} of ${found.length.toLocaleString("en")}`;
    byId("range").textContent = shown.length ? range : "No link matches";
    byId("previous").disabled = !first;
    byId("next").disabled = first + ROWS_PER_SCREEN >= found.length;
  }

  function filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const [role, rule] = [byId("role").value, byId("rule").value];
    found = links.filter(
      (link, at) =>
        (!rule || link.rule === rule) &&
        words.every((word) => haystacks[at].includes(word)) &&
        (!role || roleOf(link) === role),
    );
    show(0);
  }

  for (const id of ["search", "role", "rule"]) byId(id).oninput = filter;
  byId("previous").onclick = () => show(first - ROWS_PER_SCREEN);
  byId("next").onclick = () => show(first + ROWS_PER_SCREEN);
  painters.push(() => [...byId("rows").children].forEach((row) => row.paint()));
  filter();
}

// The page view

function setUpPages() {
  const frame = byId("frame");
  let anchors = [];
  let selected = null;

  const describe = (link) => `${link.role} by ${link.rule}, ${Math.floor(100 * link.confidence)}%: ${link.target}`;
  function paint() {
    for (const [anchor, link] of anchors) {
      anchor.className = roleOf(link);
      anchor.classList.toggle("corrected", isCorrected(link));
      anchor.classList.toggle("selected", link === selected);
    }
    byId("page-roles").replaceChildren(selected ? choice(selected) : "");
    byId("about").textContent = selected ? describe(selected) : "Point at a link for its rule; click or tab to it to correct it.";
  }

  frame.onload = () => {
    const links = data.pages[byId("page-choice").selectedIndex].links.map(unpack);
    anchors = [...frame.contentDocument.querySelectorAll("a")].map((anchor) => [anchor, links[anchor.dataset.link]]);
    for (const [anchor, link] of anchors) {
      anchor.title = describe(link);
      anchor.addEventListener("mouseenter", () => (byId("about").textContent = describe(link)));
      anchor.addEventListener("mouseleave", () => selected && (byId("about").textContent = describe(selected)));
      anchor.addEventListener("keydown", (event) => onKey(event, link));
      anchor.addEventListener("focus", () => {
        selected = link;
        paint();
      });
    }
    paint();
  };
  function show() {
    selected = null;
    frame.srcdoc = `<!doctype html><style>${data.pageStyle}</style>${data.pages[byId("page-choice").selectedIndex].html}`;
  }
  byId("page-choice").onchange = show;
  painters.push(paint);
  show();
}

setUpDownload();
setUpTable();
if (data.pages.length) setUpPages();
painters.forEach((paint) => paint());
