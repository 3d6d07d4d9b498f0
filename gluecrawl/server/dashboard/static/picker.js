// The saved page runs no script. This one listens to it from outside.

import { ask, show } from "./asking.js";

const TYPING_MILLISECONDS = 300;
const SMALLEST_ZOOM = 0.5;
const picker = document.querySelector(".picker");
const frame = picker.querySelector("iframe");
const panel = document.getElementById("pick");
let asked = 0;
let typing;
let isChosen = false; // the person has picked one of the options

// The panel's form holds the clicks so far. Any change to it is sent back, and the server draws it anew.
async function redraw(change) {
  const fields = new URLSearchParams(panel.hidden ? { state: picker.dataset.state } : new FormData(panel.firstElementChild));
  fields.delete("csrf");
  change(fields);
  isChosen = fields.has("option") && (isChosen || fields.get("option") !== "0");
  clearTimeout(typing);
  const turn = ++asked;
  picker.ariaBusy = "true";
  try {
    const html = await (await ask(`${picker.dataset.home}/clicks?${fields}`)).text();
    if (turn !== asked) return;
    const focused = panel.contains(document.activeElement) ? document.activeElement : null;
    panel.innerHTML = html;
    const again = focused?.name && panel.querySelector(`[name=${focused.name}]:not([type=radio]:not(:checked))`);
    again?.focus?.();
    if (again?.type === "text") {
      again.value = focused.value;
      again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
    }
    const opens = panel.hidden;
    showPanel(true);
    if (opens) panel.querySelector("fieldset:not([hidden]), .fields").scrollIntoView({ block: "nearest" }); // on a phone it is below the page
  } catch (error) {
    show(error.message);
  }
  if (turn === asked) picker.ariaBusy = null;
}

function showPanel(open) {
  panel.hidden = !open;
  document.getElementById("rows").hidden = open;
  const marked = new Set(open ? panel.firstElementChild.dataset.marked.split(" ") : []);
  for (const element of within("[data-gc-element]")) element.toggleAttribute("data-gc-proposed", marked.has(placeOf(element)));
  within(":root")[0].toggleAttribute("data-gc-proposing", open);
}

function placeOf(element) {
  return `${picker.dataset.source}:${element.dataset.gcElement}`;
}

// While clicks are gathered, another tab changes only the frame.
function switchTab(event) {
  const tab = event.target.closest("[data-role]");
  if (!tab || panel.hidden) return;
  event.preventDefault();
  for (const each of picker.querySelectorAll("[data-role]")) each.ariaCurrent = each === tab ? "page" : null;
  showCopy(tab.dataset.role);
}

function showCopy(role) {
  delete picker.dataset.ready;
  picker.dataset.source = role;
  frame.contentWindow.location.replace(`${picker.dataset.home}/copy/${role}`);
}

// A page can name its forms and images after the document's own methods, so these are called from the prototype.
function within(selector) {
  return [...Document.prototype.querySelectorAll.call(frame.contentDocument, selector)];
}

// Cards are often covered by one empty link. What the person sees, and means, lies under it.
function meant(event) {
  const under = event.detail || event.type !== "click"
    ? Document.prototype.elementsFromPoint.call(frame.contentDocument, event.clientX, event.clientY)
    : [];
  const shows = (element) =>
    element.matches("img") || [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  // A link may be stretched over its card by a pseudo-element, outside its own box.
  const isAt = (element) => {
    const box = element.getBoundingClientRect();
    return box.left <= event.clientX && event.clientX <= box.right && box.top <= event.clientY && event.clientY <= box.bottom;
  };
  // An icon shows no text, and must not give way to the text of a box around it.
  const found = under.find((element) => shows(element) && isAt(element));
  return (found && !found.contains(event.target) ? found : event.target).closest("[data-gc-element]");
}

function point(row) {
  for (const line of picker.querySelectorAll("tr[data-row]")) line.classList.toggle("pointed", line.dataset.row === row);
  for (const cell of within("[data-gc-row]")) cell.toggleAttribute("data-gc-pointed", cell.dataset.gcRow === row);
}

// Banners and pop-ups wait for a script to close them. A floating pager is put where it covers nothing.
function removeOverlays() {
  for (const element of within("body *")) {
    const floats = frame.contentWindow.getComputedStyle(element).position === "fixed";
    if (!floats || element.matches(":has([data-gc-colour], main, h1)")) continue;
    const isBar = element.getBoundingClientRect().height < frame.clientHeight / 3 && element.matches("a, :has(a, button)");
    const isPopUp = element.matches("[role*=dialog], [class*=cookie i], [id*=cookie i], [class*=consent i], [id*=consent i]");
    for (const [name, value] of isBar && !isPopUp ? [["position", "static"], ["transform", "none"]] : [["display", "none"]]) {
      element.style.setProperty(name, value, "important");
    }
  }
}

// Tabs and folds wait for a script too.
function unfold() {
  for (const fold of within("details")) fold.open = true;
  const hiding = within("body :not(style, svg *, select *)").flatMap((element) => {
    const { display, visibility, opacity, maxHeight } = frame.contentWindow.getComputedStyle(element);
    const hides = display === "none" || visibility === "hidden" || opacity === "0" || maxHeight === "0px";
    return hides && element.textContent.trim() ? [[element, display]] : [];
  });
  for (const [element, display] of hiding) {
    element.removeAttribute("hidden");
    const shown = { visibility: "visible", opacity: "1", position: "static", "max-height": "none", height: "auto" };
    if (display === "none") shown.display = "revert";
    for (const [name, value] of Object.entries(shown)) element.style.setProperty(name, value, "important");
  }
}

function fit() {
  const [root] = within(":root");
  root.style.zoom = "";
  root.style.zoom = Math.max(SMALLEST_ZOOM, Math.min(1, root.clientWidth / root.scrollWidth));
}

function listen() {
  const view = frame.contentWindow;
  let hovered;
  view.addEventListener("click", (event) => {
    event.preventDefault();
    const element = meant(event);
    if (!element) return;
    // Dragging over a part of a text ends in a click too. A double click is only a nervous one.
    const part = event.detail === 1 ? view.getSelection().toString().trim().replace(/\s+/g, " ") : "";
    redraw((fields) => {
      fields.append("at", placeOf(element));
      if (part) fields.set("part", part);
      fields.delete("rows");
      fields.delete("option");
    });
  });
  view.addEventListener("mousemove", (event) => {
    const element = meant(event);
    if (element === hovered) return;
    hovered?.removeAttribute("data-gc-hover");
    (hovered = element)?.setAttribute("data-gc-hover", "");
    point(element?.closest("[data-gc-row]")?.dataset.gcRow);
  });
  frame.addEventListener("mouseleave", () => hovered?.removeAttribute("data-gc-hover"));
  for (const link of within("a")) link.draggable = false; // so that its text can be selected
  if (picker.querySelector("[data-view=unfolded]").checked) unfold();
  removeOverlays();
  fit();
  const top = within("[data-gc-colour]").map((cell) => cell.getBoundingClientRect().top).find(Boolean);
  if (top > view.innerHeight * 0.6) view.scrollTo({ top: top - view.innerHeight * 0.25, behavior: "instant" });
  showPanel(!panel.hidden);
  picker.dataset.ready = "";
}

for (const box of picker.querySelectorAll("[data-view]")) box.checked = sessionStorage.getItem(picker.dataset.home + box.dataset.view);
if (frame.contentDocument.readyState === "complete" && frame.contentWindow.location.href !== "about:blank") listen();
frame.addEventListener("load", listen);
addEventListener("resize", fit);
// A site may leave values out of its layout for small screens, or fold them away. The choices outlast a save.
for (const box of picker.querySelectorAll("[data-view]")) {
  box.addEventListener("change", () => {
    sessionStorage.setItem(picker.dataset.home + box.dataset.view, box.checked ? "yes" : "");
    showCopy(picker.dataset.source);
  });
}
picker.querySelector(".tabs").addEventListener("click", switchTab);
picker.querySelector("tbody").addEventListener("mouseover", ({ target }) => point(target.closest("tr")?.dataset.row));
picker.querySelector("tbody").addEventListener("click", ({ target }) => {
  if (!target.dataset.skip) return;
  redraw((fields) => {
    fields.set("at", target.dataset.skip);
    fields.set("use", "skip");
  });
});
panel.addEventListener("change", ({ target }) => {
  if (target.type !== "text") redraw((fields) => target.name === "option" || fields.delete("option"));
});
// A name says which value is meant, as "link" does. The preview follows the typing, after a pause.
panel.addEventListener("input", ({ target }) => {
  if (target.type !== "text") return;
  picker.ariaBusy = "true";
  asked++;
  clearTimeout(typing);
  typing = setTimeout(() => redraw((fields) => isChosen || fields.delete("option")), TYPING_MILLISECONDS);
});
panel.addEventListener("click", ({ target }) => {
  if (target.matches("[data-leave]")) showPanel(false);
  if (!target.matches("[data-wrong]")) return;
  redraw((fields) => {
    fields.append("wrong", target.dataset.wrong);
    fields.delete("option");
  });
});
// What is saved must be what the preview shows.
panel.addEventListener("submit", (event) => {
  if (!picker.ariaBusy) return;
  event.preventDefault();
  event.stopPropagation();
});
