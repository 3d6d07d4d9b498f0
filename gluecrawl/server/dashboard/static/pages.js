// What every page has: forms that keep what was typed when they are refused, and dialogs.

import { ask, pageProblem, show } from "./asking.js";
import "./live.js";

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

addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  send(event.target, event.submitter ?? event.target.querySelector("button"));
});
addEventListener("click", ({ target }) => {
  document.getElementById(target.closest("[data-open]")?.dataset.open)?.showModal();
  target.closest("[data-close]")?.closest("dialog").close();
  for (const menu of document.querySelectorAll(".menu[open]")) if (!target.closest("summary")) menu.open = false;
});
// A page that comes back from the history would still have its form marked as busy.
addEventListener("pageshow", (event) => event.persisted && location.reload());

for (const input of document.querySelectorAll("[data-own-zone]")) input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const form of document.querySelectorAll("form[data-at-once]")) send(form, form.querySelector("button"));
document.querySelector(".tree [aria-current]")?.scrollIntoView({ block: "nearest", container: "nearest" });
// Advice links to an option, which may be folded away.
const fold = document.getElementById(location.hash.slice(1))?.closest(".fold");
if (fold) fold.open = true;
