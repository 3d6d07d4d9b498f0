// The saved page runs no script. This one listens to it from outside.

const SMALLEST_ZOOM = 0.5;
const picker = document.querySelector(".picker");
const frame = picker?.querySelector("iframe");
const dialog = document.getElementById("pick");

function offer(element = "") {
  const url = `${picker.dataset.pick}&element=${encodeURIComponent(element)}`;
  dialog.dispatchEvent(new CustomEvent("fill-dialog", { bubbles: true, detail: url }));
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
  return (under.find((element) => shows(element) && isAt(element)) ?? event.target).closest("[data-gc-element]");
}

function point(row) {
  for (const line of picker.querySelectorAll("tr[data-row]")) line.classList.toggle("pointed", line.dataset.row === row);
  for (const cell of within("[data-gc-row]")) cell.toggleAttribute("data-gc-pointed", cell.dataset.gcRow === row);
}

// Banners and pop-ups wait for a script to close them.
function removeOverlays() {
  for (const element of within("body *")) {
    const floats = frame.contentWindow.getComputedStyle(element).position === "fixed";
    if (floats && !element.matches(":has([data-gc-colour], [data-gc-next], main, h1)")) {
      element.style.setProperty("display", "none", "important");
    }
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
    offer(meant(event)?.dataset.gcElement);
  });
  view.addEventListener("mousemove", (event) => {
    const element = meant(event);
    if (element === hovered) return;
    hovered?.removeAttribute("data-gc-hover");
    (hovered = element)?.setAttribute("data-gc-hover", "");
    point(element?.closest("[data-gc-row]")?.dataset.gcRow);
  });
  frame.addEventListener("mouseleave", () => hovered?.removeAttribute("data-gc-hover"));
  removeOverlays();
  fit();
  const top = within("[data-gc-colour]").map((cell) => cell.getBoundingClientRect().top).find(Boolean);
  if (top > view.innerHeight * 0.6) view.scrollTo({ top: top - view.innerHeight * 0.25, behavior: "instant" });
  picker.dataset.ready = "";
}

if (picker) {
  if (frame.contentDocument.readyState === "complete" && frame.contentWindow.location.href !== "about:blank") listen();
  else frame.addEventListener("load", listen);
  addEventListener("resize", fit);
  picker.querySelector("[data-type-value]").addEventListener("click", () => offer());
  picker.querySelector("tbody")?.addEventListener("mouseover", ({ target }) => point(target.closest("tr")?.dataset.row));
  dialog.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-value]")) return;
    dialog.querySelector("[name=value]").value = target.dataset.value;
    for (const chip of dialog.querySelectorAll("[data-value]")) chip.ariaPressed = String(chip === target);
  });
}
