// Runs before a page's own scripts, and keeps track of the work that the page still has ahead of it.
(() => {
  if (window !== top || window.__gluecrawl) return;
  const later = setTimeout.bind(window), cancel = clearTimeout.bind(window), frame = requestAnimationFrame.bind(window);
  const now = performance.now.bind(performance), stringify = JSON.stringify, sourceOf = Function.prototype.toString;
  const POLL_MS = 10, LONGEST_TIMER_MS = 3000, LONGEST_PATIENT_TIMER_MS = 10000;

  const timers = new Map(); // by id: those that have yet to fire
  const habits = new Map(); // by delay and callback: how often it has fired since it last made the page grow
  const requests = new Set(), holds = new Set(), shadowRoots = [];
  let lastHabit, lastStir = 0, changed = false, mostElements = 0, mostText = 0, stopped = false;
  let workers = false, scriptsAtLoad = Infinity;
  addEventListener("load", () => { scriptsAtLoad = document.scripts.length; stir(); });

  const stir = () => { lastStir = now(); };
  const wrap = (owner, name, around) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], around);
  };
  // For work whose end we may never hear of.
  const hold = ms => {
    const entry = { until: now() + ms };
    holds.add(entry);
    return () => { holds.delete(entry); stir(); };
  };
  const holdForFrames = () => { const release = hold(1000); frame(() => frame(release)); };

  const observer = new MutationObserver(() => { changed = true; });
  const observe = root => observer.observe(root, { childList: true, characterData: true, subtree: true });
  observe(document);
  wrap(Element.prototype, "attachShadow", {
    apply(native, self, args) {
      const root = native.apply(self, args);
      shadowRoots.push(root);
      observe(root);
      return root;
    },
  });

  // A clock or a carousel changes the page for ever, but it does not make it grow.
  function measure() {
    if (!changed) return;
    changed = false;
    let elements = document.getElementsByTagName("*").length, text = document.documentElement?.textContent.length ?? 0;
    for (const root of shadowRoots) text += root.textContent.length;
    if (elements <= mostElements && text <= mostText) return;
    mostElements = Math.max(elements, mostElements);
    mostText = Math.max(text, mostText);
    if (lastHabit) lastHabit.runs = 0;
    stir();
  }

  function track(name, clearName, prefix, repeats, fixedDelay) {
    wrap(window, name, {
      apply(native, self, [callback, ...rest]) {
        if (stopped) return 0;
        if (typeof callback !== "function") return native.call(window, callback, ...rest);
        const delay = fixedDelay ?? (+rest[0] || 0), key = delay + sourceOf.call(callback).slice(0, 200);
        if (!habits.has(key)) habits.set(key, { runs: 0 });
        const habit = habits.get(key);
        const id = native.call(window, function (...args) {
          if (!repeats) timers.delete(prefix + id);
          if (stopped) return;
          timer.answersUser = false;
          habit.runs++;
          lastHabit = habit;
          return callback.apply(this, args);
        }, ...rest);
        const timer = { delay, habit, repeats, answersUser: /^(click|scroll)$/.test(window.event?.type) };
        timers.set(prefix + id, timer);
        return id;
      },
    });
    wrap(window, clearName, {
      apply(native, self, [id]) { timers.delete(prefix + id); return native.call(window, id); },
    });
  }
  track("setTimeout", "clearTimeout", "t", false);
  track("setInterval", "clearInterval", "t", true);
  track("requestAnimationFrame", "cancelAnimationFrame", "f", false, 16);
  track("requestIdleCallback", "cancelIdleCallback", "i", false, 50);

  // A timer that keeps firing to no effect is background: polling, a clock, an animation.
  const isAwaited = ({ delay, habit, answersUser }) =>
    delay <= LONGEST_TIMER_MS && (answersUser || habit.runs < (delay > 1000 ? 1 : delay > 250 ? 2 : 5));

  function begin(url) {
    const request = { url: URL.parse?.(url, document.baseURI)?.href.split("#")[0] ?? String(url) };
    requests.add(request);
    return () => { requests.delete(request); stir(); };
  }
  const until = (promise, end) => { promise.then(end, end); return promise; };
  wrap(window, "fetch", { apply: (native, self, args) => until(native.apply(window, args), begin(args[0]?.url ?? args[0])) });
  for (const name of ["json", "text", "arrayBuffer", "blob"]) {
    wrap(Response.prototype, name, { apply: (native, self, args) => until(native.apply(self, args), hold(2000)) });
  }
  const addresses = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", {
    apply(native, self, args) { addresses.set(self, args[1]); return native.apply(self, args); },
  });
  wrap(XMLHttpRequest.prototype, "send", {
    apply(native, self, args) {
      if (self.readyState === self.OPENED) self.addEventListener("loadend", begin(addresses.get(self)), { once: true });
      return native.apply(self, args);
    },
  });

  const andThen = after => ({ apply(native, self, args) { const result = native.apply(self, args); after(self); return result; } });
  const awaitReply = target => target.addEventListener("message", hold(2000), { once: true });
  const listening = { construct(native, args, kind) { const made = Reflect.construct(native, args, kind); awaitReply(made); return made; } };
  wrap(MessagePort.prototype, "postMessage", andThen(stir)); // how React spreads its work over many tasks
  wrap(IntersectionObserver.prototype, "observe", andThen(holdForFrames));
  wrap(ResizeObserver.prototype, "observe", andThen(holdForFrames));
  wrap(IDBFactory.prototype, "open", andThen(() => hold(200)));
  wrap(Worker.prototype, "postMessage", andThen(awaitReply));
  wrap(window, "Worker", { construct(...args) { workers = true; return listening.construct(...args); } });
  // Playwright puts its own WebSocket in place after this script has run.
  let Socket = new Proxy(WebSocket, listening);
  Object.defineProperty(window, "WebSocket", { get: () => Socket, set(kind) { Socket = new Proxy(kind, listening); }, configurable: true });
  window.navigation?.addEventListener("navigate", event => event.destination.sameDocument || hold(1000));

  function isBusy(background, hurried, quietMs) {
    for (const entry of holds) if (entry.until < now()) holds.delete(entry);
    if (document.readyState === "loading" || [...requests].some(({ url }) => !background.includes(url))) return true;
    if (hurried) return false;
    return document.readyState !== "complete" || holds.size > 0 || [...timers.values()].some(isAwaited) || now() - lastStir < quietMs;
  }

  const inert = document.implementation.createHTMLDocument(); // a copy made here runs no custom element's code
  const api = {
    pause: ms => new Promise(resolve => later(resolve, ms)),
    holdForFrames,

    // Those that the HTML declares were not attached by a script, so they are looked for.
    shadowRoots() {
      const found = new Set(shadowRoots.filter(root => root.host.isConnected).concat(document));
      for (const root of found) {
        for (const element of root.querySelectorAll("*")) if (element.shadowRoot) found.add(element.shadowRoot);
      }
      found.delete(document);
      return [...found];
    },

    // Shadow roots are written as the templates that would declare them.
    outerHTML(element, shadowRoots) {
      if (!shadowRoots.length || !element.getHTML) return element.outerHTML;
      const bare = inert.importNode(element).outerHTML.replace(/<\/[^<]+>$/, "");
      return `${bare}${element.getHTML({ shadowRoots })}</${element.localName}>`;
    },

    html() {
      return document.documentElement ? "<!doctype html>" + api.outerHTML(document.documentElement, api.shadowRoots()) : "";
    },

    // Answers within `ms`, so that the caller can judge the requests that are still open.
    async settle(ms, background, hurried, quietMs, mostCharacters) {
      const end = now() + ms;
      let calm;
      do {
        await api.pause(POLL_MS);
        measure();
      } while (!(calm = !isBusy(background, hurried, quietMs)) && now() < end);
      const html = calm && mostCharacters ? api.html().slice(0, mostCharacters + 1) : "";
      const expecting = [...timers.values()].some(({ delay }) => delay <= LONGEST_PATIENT_TIMER_MS);
      return { calm, html, expecting, workers, lateScripts: document.scripts.length > scriptsAtLoad, url: location.href };
    },

    // The tab is kept for the next page, which must not feel this one.
    stop() {
      stopped = true;
      for (const id of timers.keys()) if (id[0] === "t") cancel(+id.slice(1));
      try { sessionStorage.clear(); } catch {} // a sandboxed page has none
    },
  };

  async function call(name, args) {
    const toJSON = Array.prototype.toJSON, answer = await api[name](...args);
    if (toJSON) delete Array.prototype.toJSON; // the Prototype library's would turn arrays into strings
    return stringify(answer ?? null, (_, value) => typeof value === "string" ? value.toWellFormed() : value);
  }
  Object.defineProperty(window, "__gluecrawl", { value: { api, call } });
})();
