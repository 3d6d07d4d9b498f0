// Keeps an open page true. Only its parts marked data-fresh are replaced, so a form that is being filled stays.

import { UNREACHABLE, ask, pageProblem, show } from "./asking.js";

const BUSY_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 3000;
const FOCUSABLE = "a[href], button, input, select, summary, [tabindex]";
const SCROLLING = ".scroll, .tree";
const main = document.querySelector("main");
const served = new Map([...main.querySelectorAll("[data-fresh]")].map((part) => [part.id, part.outerHTML]));

function showLocalTimes(within) {
  for (const time of within.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    time.textContent = moment.toLocaleString([], { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  }
}

function isInUse(part) {
  const selection = getSelection();
  return part.querySelector("[aria-busy], .menu[open], :active") || (!selection.isCollapsed && part.contains(selection.anchorNode));
}

function replace(part, fresh) {
  const focused = [...part.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  const scrolled = [...part.querySelectorAll(SCROLLING)].map((box) => [box.scrollLeft, box.scrollTop]);
  const unfolded = [...part.querySelectorAll("details")].map((details) => details.open);
  served.set(part.id, fresh.outerHTML);
  showLocalTimes(fresh);
  part.replaceWith(fresh);
  fresh.querySelectorAll("details").forEach((details, at) => (details.open ||= unfolded[at]));
  fresh.querySelectorAll(SCROLLING).forEach((box, at) => box.scrollTo(...(scrolled[at] ?? [0, 0])));
  fresh.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const html = await (await ask(location.href)).text();
  const latest = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  const isLive = latest.hasAttribute("data-live");
  if (!served.size && !isLive) location.reload(); // the page only waited for a run to end
  main.toggleAttribute("data-live", isLive);
  for (const fresh of latest.querySelectorAll("[data-fresh]")) {
    const part = document.getElementById(fresh.id);
    if (part && fresh.outerHTML !== served.get(fresh.id) && !isInUse(part)) replace(part, fresh);
  }
}

async function follow() {
  let took = 0;
  let complaint = UNREACHABLE;
  while (served.size || main.hasAttribute("data-live")) {
    // A page that is slow to make is asked for less often.
    const pause = (main.hasAttribute("data-live") ? BUSY_MILLISECONDS : IDLE_MILLISECONDS) + 3 * took;
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden || document.querySelector("form[aria-busy]")) continue;
    const started = performance.now();
    try {
      await refresh();
      if ([UNREACHABLE, complaint].includes(pageProblem.textContent)) show("");
    } catch ({ message }) {
      if (pageProblem.textContent !== message) show((complaint = message));
    }
    took = performance.now() - started;
  }
}

showLocalTimes(document);
follow();
