// Runs in every page before the page's own scripts. It gives the crawler two functions:
// one that tells whether the page is still changing, and one that gives its HTML.
(() => {
  const LONGEST_AWAITED_TIMER = 3000; // milliseconds
  const DEEPEST_AWAITED_TIMER = 2; // a timer that keeps setting itself is a clock

  const awaited = new Set();
  const { setTimeout, clearTimeout } = window;
  let depth = 0;
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return setTimeout(callback, delay);
    const own = depth + 1;
    const timer = setTimeout(() => {
      awaited.delete(timer);
      depth = own;
      try {
        callback(...rest);
      } finally {
        depth = 0;
      }
    }, delay);
    if (own <= DEEPEST_AWAITED_TIMER && !(delay > LONGEST_AWAITED_TIMER)) awaited.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => {
    awaited.delete(timer);
    clearTimeout(timer);
  };

  // WebRTC would reach the network round the crawler.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;

  // The tab has shown other pages, and none may change what this one shows.
  if (window === top && origin !== "null") {
    localStorage.clear();
    sessionStorage.clear();
  }

  const shadowRoots = (root) =>
    [...root.querySelectorAll("*")]
      .filter((element) => element.shadowRoot)
      .flatMap(({ shadowRoot }) => [shadowRoot, ...shadowRoots(shadowRoot)]);

  window.linkroles = {
    state() {
      const roots = [document, ...shadowRoots(document)];
      const links = roots.flatMap((root) => [...root.querySelectorAll("a[href]")]);
      const busy = awaited.size > 0 || document.readyState !== "complete";
      return { busy, links: links.map((link) => link.getAttribute("href")).join(" ") };
    },

    content(longest) {
      document.querySelectorAll("noscript").forEach((element) => element.remove());
      const inner = document.documentElement.getHTML({ shadowRoots: shadowRoots(document) });
      // A parser hides a template's content. The host's end tag closes the span.
      const html = inner.replaceAll("<template shadowrootmode=", "<span shadowrootmode=");
      const shown = `${document.title} ${document.body?.innerText} ${this.state().links}`;
      return { url: location.href, html: html.slice(0, longest), shown: shown.slice(0, longest) };
    },
  };
})();
