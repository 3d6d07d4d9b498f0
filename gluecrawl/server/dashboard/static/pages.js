// What every page has: forms that keep what was typed when they are refused, dialogs, and live progress.

import { UNREACHABLE, ask, pageProblem, show } from "./asking.js";

const LIVE_MILLISECONDS = 700;
const FOCUSABLE = "a[href], button, input, select, summary, [tabindex]";

async function send(form, button) {
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const place = form.querySelector("[data-problem]") ?? pageProblem;
  show("", place);
  form.ariaBusy = "true";
  button.classList.add("busy");
  try {
    const url = button.getAttribute("formaction") ?? form.getAttribute("action");
    const answer = await ask(url, { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
    location.assign(answer.headers.get("Location"));
  } catch (error) {
    show(error.message, place);
    form.ariaBusy = null;
    button.classList.remove("busy");
  }
}

function sendAtOnce() {
  const form = document.querySelector("form[data-at-once]");
  if (form) send(form, form.querySelector("button"));
}

function isInUse(main) {
  const typedIn = [...main.querySelectorAll("input")].some((input) => input.dataset.touched);
  return typedIn || main.querySelector("[aria-busy], details[open], :active") || !getSelection().isCollapsed;
}

function replace(main, fresh) {
  const focused = [...main.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  const scrolled = [...main.querySelectorAll(".scroll, .tree")].map((box) => [box.scrollLeft, box.scrollTop]);
  main.replaceWith(fresh);
  fresh.querySelectorAll(".scroll, .tree").forEach((box, at) => box.scrollTo(...(scrolled[at] ?? [0, 0])));
  fresh.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
}

async function followProgress() {
  let shown = "";
  let took = 0;
  while (document.querySelector("main[data-live]")) {
    // A page that is slow to make is asked for less often.
    await new Promise((resolve) => setTimeout(resolve, LIVE_MILLISECONDS + 3 * took));
    if (document.hidden) continue;
    const started = performance.now();
    try {
      const html = await (await ask(location.href)).text();
      const main = document.querySelector("main");
      if (pageProblem.textContent === UNREACHABLE) show("");
      if (html !== shown && !isInUse(main)) {
        replace(main, new DOMParser().parseFromString(html, "text/html").querySelector("main"));
        shown = html;
        if (document.querySelector(".picker")) location.reload(); // it needs its own script and layout
        fillOwnZone();
        sendAtOnce();
      }
    } catch (error) {
      show(error.message);
    }
    took = performance.now() - started;
  }
}

addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  send(event.target, event.submitter ?? event.target.querySelector("button"));
});
addEventListener("input", (event) => (event.target.dataset.touched = "yes"));
addEventListener("click", ({ target }) => {
  document.getElementById(target.closest("[data-open]")?.dataset.open)?.showModal();
  target.closest("[data-close]")?.closest("dialog").close();
  for (const menu of document.querySelectorAll(".menu[open]")) if (!target.closest("summary")) menu.open = false;
});
// A page that comes back from the history would still have its form marked as busy.
addEventListener("pageshow", (event) => event.persisted && location.reload());

function fillOwnZone() {
  for (const input of document.querySelectorAll("[data-own-zone]")) input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

fillOwnZone();
document.querySelector(".tree [aria-current]")?.scrollIntoView({ block: "nearest", container: "nearest" });
sendAtOnce();
followProgress();
