// The server renders every view and holds every correction. This script sends the user's changes,
// and then fetches the view again, so that the screen never shows what the disk does not hold.

const KEYS = { n: "navigation", s: "suggestion", a: "action", x: "" };
const STEPS = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };
const THINGS = ":is([data-link], [data-slot])[tabindex]";
const POLL = 1000; // milliseconds

const version = document.body.dataset.version;
const byId = (id) => document.getElementById(id);
const things = () => [...document.querySelectorAll(THINGS)];

async function ask(url, options = {}) {
  const headers = { "Crawl-Version": version, ...options.headers };
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Start linkroles review again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function fetchDocument(url) {
  return new DOMParser().parseFromString(await (await ask(url)).text(), "text/html");
}

function say(message, failed = false) {
  byId("status").hidden = false;
  byId("status").classList.toggle("failed", failed);
  byId("message").textContent = message;
  byId("undo").disabled = !undos.length;
}

/** Fetch and show, one request at a time. Calls made meanwhile become one, whose answer is shown. */
function latestOnly(url, show) {
  let running = false;
  let again = false;
  return async function update() {
    again = running;
    if (running || !url()) return;
    running = true;
    try {
      const fresh = await fetchDocument(url());
      if (!again) show(fresh);
    } catch (error) {
      if (!byId("status").classList.contains("failed")) say(error.message, true);
    }
    running = false;
    if (again) update();
  };
}

// The current link or slot: the one pointed at, or else the one last clicked or moved to.

let pointed = null;
let chosen = null;
let byKeys = false; // keys scroll the view, which slides other links under a resting pointer
const current = () => pointed ?? chosen;

function markCurrent() {
  const marked = document.querySelector("[data-current]");
  if (marked === current()) return;
  marked?.removeAttribute("data-current");
  current()?.setAttribute("data-current", "");
  if (current()) byId("inspector")?.classList.add("stale");
  inspect();
}

function choose(thing) {
  [pointed, chosen] = [null, thing];
  markCurrent();
}

function step(distance) {
  const all = things();
  const next = current() ? all[all.indexOf(current()) + distance] : all[0];
  if (!next) return;
  choose(next);
  next.focus();
}

function point(event) {
  if (event.type === "pointermove") byKeys = false;
  if (byKeys || event.pointerType === "touch") return;
  pointed = event.type === "pointerleave" ? null : event.target.closest(THINGS);
  markCurrent();
}

const inspect = latestOnly(
  () => byId("inspector") && current() && `/link?id=${current().dataset.link}`,
  (fresh) => {
    patchChildren(byId("inspector"), fresh.body);
    byId("inspector").classList.remove("stale");
  },
);

// Showing what the server holds

/** Make a node equal to a fresh one. Nodes are kept where possible, and so is the focus. */
function patch(old, fresh) {
  if (old.id === "inspector" || old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE || old.nodeName !== fresh.nodeName) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !["open", "data-current"].includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  patchChildren(old, fresh);
}

function patchChildren(old, fresh) {
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  if (olds.length === freshes.length) olds.forEach((child, at) => patch(child, freshes[at]));
  else old.replaceChildren(...freshes);
}

/** This view with the rows now on screen, even those that a correction takes out of its filter. */
function sameRows() {
  const url = new URL(location);
  for (const row of document.querySelectorAll("#links [data-link], #slots [data-slot]")) {
    url.searchParams.append("shown", row.dataset.link ?? row.dataset.slot);
  }
  return url;
}

const refreshView = latestOnly(sameRows, (fresh) => {
  patch(document.querySelector("main"), fresh.querySelector("main"));
  patch(byId("correction-count"), fresh.getElementById("correction-count"));
  if (!pointed?.isConnected) pointed = null;
  if (!chosen?.isConnected) chosen = null;
  pollIfPending();
});

function refresh() {
  inspect();
  refreshView();
}

function pollIfPending() {
  if (document.querySelector("[data-pending]")) setTimeout(refreshView, POLL);
}

// Changes go out one at a time, in order. The view is refreshed after the last that waits.

let queue = Promise.resolve();
let waiting = 0;

function enqueue(change) {
  waiting += 1;
  queue = queue
    .then(change)
    .catch((error) => say(`Not saved. ${error.message}`, true))
    .then(() => {
      waiting -= 1;
      if (!waiting) refresh();
    });
}

// Each tab undoes its own changes. Where storage is denied, it can until it leaves the view.
const UNDOS = `undos ${version}`;
let undos = [];

function loadUndos() {
  try {
    undos = JSON.parse(sessionStorage.getItem(UNDOS)) ?? [];
  } catch {}
}

function saveUndos() {
  try {
    sessionStorage.setItem(UNDOS, JSON.stringify(undos));
  } catch {}
}

async function send(change) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(change), keepalive: true };
  return (await ask("/correct", options)).json();
}

function correct(thing, role) {
  const { link, slot } = thing.dataset;
  const change = { ...(link ? { link: Number(link) } : { slot }), role: role || null };
  enqueue(async () => {
    const { message, undo } = await send(change);
    if (undo) undos.push(undo);
    saveUndos();
    say(message);
  });
}

function undo() {
  enqueue(async () => {
    if (!undos.length) return say("This tab has nothing to undo.");
    const { message } = await send(undos.at(-1));
    undos.pop();
    saveUndos();
    say(message);
  });
}

// Events

for (const type of ["pointermove", "pointerover", "pointerleave"]) {
  document.documentElement.addEventListener(type, point);
}

document.addEventListener("wheel", () => (byKeys = false), { passive: true });

document.addEventListener("focusin", (event) => {
  const thing = event.target.closest(THINGS);
  if (thing) choose(thing);
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-role]");
  if (button) correct(button.closest("[data-link], [data-slot]"), button.dataset.role);
  else if (event.target.closest("#undo")) undo();
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.altKey) return;
  if (event.key in STEPS || event.key === "Tab") byKeys = true;
  else if (event.repeat) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey) {
    if (key !== "z" || event.shiftKey) return;
    undo();
  } else if (key === "u") undo();
  else if (key === "/") byId("find").focus();
  else if (key in KEYS && current()) {
    choose(current());
    correct(current(), KEYS[key]);
  } else if (key in STEPS && (key.length === 1 || event.target.matches(THINGS))) step(STEPS[key]);
  else if (key === "Enter" && event.target.matches("#markup .link")) byId("inspector").querySelector("button")?.focus();
  else if (key === "Escape") chosen?.focus();
  else return;
  event.preventDefault();
});

document.addEventListener("change", (event) => {
  if (event.target.matches(".filters select")) event.target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  if (event.target.id !== "load") return;
  event.preventDefault();
  const body = new FormData(event.target);
  enqueue(async () => say(await (await ask("/load", { method: "POST", body })).text()));
});

// Another tab may have corrected something meanwhile.
window.addEventListener("focus", refresh);

window.addEventListener("pageshow", (event) => {
  loadUndos();
  if (event.persisted) refresh();
  // After Back, a browser fills a form with what was last typed, not with what the view shows.
  setTimeout(() => document.querySelector(".filters")?.reset());
});

// The change that is under way outlives the view, but those behind it would not.
window.addEventListener("beforeunload", (event) => {
  if (waiting > 1) event.preventDefault();
});

byId(location.hash.slice(1))?.focus();
pollIfPending();
