// Follows a listing's rows while it is scrolled and clicked, and keeps those that leave the page.
(() => {
  const api = __gluecrawl.api;
  const CONTROLS = "a, button, input[type=button], input[type=submit], [role=button]";
  const MARK = "gluecrawl-rows";
  const kept = []; // every row seen, in order: { html, text, place }
  const byKey = new Map();
  let selector, isXPath, container, byElement = new Map(), present = [], controls = [], clicked = false;

  const isShown = element => element.checkVisibility({ visibilityProperty: true });
  // The page as it is shown: a shadow root's content counts as its host's.
  let roots = [];
  const parentOf = node => node?.parentElement ?? node?.parentNode?.host;
  const childrenOf = element => [...element.shadowRoot?.children ?? [], ...element.children];
  const everywhere = css => [document, ...roots].flatMap(root => [...root.querySelectorAll(css)]);
  const firstIn = (element, css) => element.querySelector(css) ??
    (roots.length ? childrenOf(element).map(child => child.matches(css) ? child : firstIn(child, css)).find(Boolean) : null);
  const textOf = node => !roots.length || !node.children ? node.textContent :
    [...node.shadowRoot?.childNodes ?? [], ...node.childNodes].filter(isContent).map(textOf).join("");
  const isContent = node => node.nodeType !== Node.COMMENT_NODE && node.localName !== "style";
  const lineOf = node => node ? [...lineOf(parentOf(node)), node] : [];
  function follows(element, other) {
    const own = lineOf(element), others = lineOf(other), fork = own.findIndex((node, depth) => node !== others[depth]);
    return fork > 0 && fork < others.length && !!(others[fork].compareDocumentPosition(own[fork]) & Node.DOCUMENT_POSITION_FOLLOWING);
  }

  function select(text) {
    try {
      if (!isXPath) return everywhere(text);
      const found = document.evaluate(text, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
    } catch {
      return [];
    }
  }

  // Before there is a config: the run of like siblings that holds the most text.
  function guessSelector() {
    let best = null, most = 0;
    for (const parent of everywhere(":not(html, head, head *, nav, nav *, footer, footer *, select, svg, svg *)")) {
      if (parent.childElementCount < 3 && !parent.shadowRoot) continue;
      const kindOf = child => CSS.escape(child.localName) + (child.classList[0] ? "." + CSS.escape(child.classList[0]) : "");
      for (const [kind, run] of Map.groupBy(childrenOf(parent).filter(isShown), kindOf)) {
        const sizes = run.map(row => textOf(row).trim().length).sort((a, b) => a - b);
        const score = run.length < 3 ? 0 : sizes[sizes.length >> 1] * run.length;
        const box = !run[0].parentElement ? ":host" : parent.id ? "#" + CSS.escape(parent.id) : kindOf(parent);
        if (score > most) [best, most] = [`${box} > ${kind}`, score];
      }
    }
    return best;
  }

  function scrollerOf(row) {
    for (let box = parentOf(row); box && box !== document.body; box = parentOf(box)) {
      if (box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY)) return box;
    }
    const page = document.scrollingElement ?? document.documentElement;
    return page.scrollHeight > page.clientHeight || !document.body ? page : document.body;
  }

  // A record may go on in the siblings after its first element, as dt does in dd.
  function partsOf(row, next, span) {
    const parts = [row];
    for (let part = row.nextElementSibling; part && part !== next && parts.length < span; part = part.nextElementSibling) parts.push(part);
    return parts;
  }
  const spanOf = rows => rows[1]?.parentNode === rows[0]?.parentNode && rows[1] ? partsOf(rows[0], rows[1], 10).length : 1;

  const isOnlyButton = row => row.querySelector(CONTROLS)?.textContent.trim() === textOf(row).trim();

  function collect() {
    roots = api.shadowRoots();
    const rows = selector ? select(selector) : [], span = spanOf(rows), scroller = scrollerOf(rows[0]);
    if (rows.length > 1 && isOnlyButton(rows.at(-1)) && !isOnlyButton(rows[0])) rows.pop();
    const origin = scroller.scrollTop - (scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top);
    const found = rows.map((element, index) => {
      const parts = partsOf(element, rows[index + 1], span), box = element.getBoundingClientRect();
      const link = element.closest("a[href]") ?? firstIn(element, "a[href]");
      const text = parts.map(textOf).join("").trim() + (link?.getAttribute("href") ?? "");
      return { element, parts, text, place: Math.round(box.top + origin), near: box.bottom > -innerHeight };
    }).filter(({ text, element }) => text || element.querySelector("img"));
    // A virtual list that reuses its elements moves them about, whatever their order in the document.
    if (kept.length && found.some(({ element, text }) => byElement.has(element) && byElement.get(element).text !== text)) {
      found.sort((a, b) => a.place - b.place);
    }
    const counts = new Map(), before = byElement, keptBefore = kept.length;
    byElement = new Map();
    for (const { element, parts, text, place, near } of found) {
      counts.set(text, (counts.get(text) ?? 0) + 1);
      const key = counts.get(text) + " " + text, same = before.get(element);
      // An element that changes where it stands is one row being filled in, unless a click has turned the page.
      const filledIn = same && !clicked && same.place === place;
      let row = byKey.get(key) ?? (filledIn ? same : null);
      if (!row) kept.push(row = {});
      if (near || row.text !== text) row.html = parts.map(part => api.outerHTML(part, roots)).join("");
      byKey.set(key, Object.assign(row, { text, place }));
      byElement.set(element, row);
    }
    // A page that a click has turned is scrolled from its top again.
    if (clicked && found.length && kept.length === keptBefore + found.length) {
      found[0].element.scrollIntoView({ behavior: "instant" });
    }
    present = found;
    container = found[0]?.element.parentNode ?? container;
    return { rows: kept.length, present: found.length, height: scroller.scrollHeight };
  }

  // A script can make a button of any element, so every short piece of text outside the rows is a candidate.
  function* controlsIn(parent) {
    for (const child of childrenOf(parent)) {
      if (byElement.has(child) || child.matches("script, style, svg, select")) continue;
      const isWhole = child.matches(CONTROLS) || (!firstIn(child, CONTROLS) && childrenOf(child).every(isIcon));
      if (!isWhole) yield* controlsIn(child);
      else if (textOf(child).trim().length <= 60) yield child;
    }
  }
  const isIcon = element => !textOf(element).trim();

  const labelOf = control => textOf(control).trim() || (control.querySelector("slot")?.assignedNodes() ?? []).map(textOf).join("");

  function describe(control) {
    const parts = [control, ...[...control.querySelectorAll("*")].slice(0, 4)];
    const values = (elements, names) => elements.flatMap(element => names.map(name => element?.getAttribute(name))).filter(Boolean);
    const href = control.closest("a[href]")?.getAttribute("href").trim() ?? "#";
    const last = present.at(-1).element;
    let hops = 0;
    for (let box = parentOf(last), line = lineOf(control); box && !line.includes(box); box = parentOf(box)) hops++;
    return {
      label: (control.localName === "input" ? control.value : labelOf(control)).trim().replace(/\s+/g, " "),
      hints: values(parts, ["aria-label", "title", "alt"]),
      names: values(parts, ["class", "id", "rel", "data-testid"]).join(" "),
      around: values([control.parentElement, control.parentElement?.parentElement], ["class", "id"]).join(" "),
      link: !/^(#|javascript:|$)/i.test(href),
      clickable: control.matches(`${CONTROLS}, [onclick], [tabindex], [class*=pag i] *`) || getComputedStyle(control).cursor === "pointer",
      after: follows(control, last),
      beside: hops <= 2 && control.matches("button, input, [role=button]") && !control.closest("form, footer, nav, aside, dialog"),
    };
  }

  Object.assign(api, {
    collect,

    watch(given, givenIsXPath) {
      [selector, isXPath, roots] = [given, givenIsXPath, api.shadowRoots()];
      // A parser adds the tbody that a script left out.
      if (selector && !select(selector).length) selector = selector.replace(/>?\s*tbody\b|\/tbody\b/, "");
      if (!selector || !select(selector).length) [selector, isXPath] = [guessSelector(), false];
      return collect();
    },

    // One screen down, in the list's own box and then in the page. False if there is no further to go.
    scroll() {
      clicked = false;
      api.holdForFrames();
      for (let box = scrollerOf(present[0]?.element), last; box !== last; last = box, box = scrollerOf(box)) {
        const from = box.scrollTop;
        box.scrollBy({ top: Math.min(box.clientHeight, innerHeight) * 0.9, behavior: "instant" });
        if (box.scrollTop > from) return true;
      }
      // A list that is shorter than the window cannot scroll, but may be waiting for just that.
      scrollerOf(present[0]?.element).dispatchEvent(new Event("scroll"));
      document.dispatchEvent(new Event("scroll", { bubbles: true }));
      return false;
    },

    controls() {
      const isOff = control => control.closest(":disabled, [aria-disabled=true], .disabled");
      controls = present.length ? [...controlsIn(document.body)].filter(control => !isOff(control) && isShown(control)) : [];
      return controls.map(describe);
    },

    click(index) {
      clicked = true;
      api.holdForFrames();
      controls[index].click();
    },

    // The page with the first `count` rows that were ever seen where its present rows are.
    whole(count, mostCharacters) {
      const intact = count === present.length && present.every(({ element }, index) => byElement.get(element) === kept[index]);
      if (intact || !count) return api.html().slice(0, mostCharacters + 1);
      container.insertBefore(document.createComment(MARK), present[0]?.element ?? null);
      for (const { parts } of present) for (const part of parts) part.remove();
      const rows = kept.slice(0, count).map(row => row.html).join("");
      return api.html().replace(`<!--${MARK}-->`, () => rows).slice(0, mostCharacters + 1);
    },
  });
})();
