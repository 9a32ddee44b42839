// Helpers in scope of every page script.

// A script that is called on a shadow root looks there.
const scope = this instanceof ShadowRoot ? this : document;

const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();

const textOf = (element) => squeeze(element.innerText ?? element.textContent);

// Pages hold duplicates of their controls that pass the usual tests of visibility:
// some are all but transparent, others parked far off the screen.
const seenByPerson = (element) => {
  if (element.getAttribute("aria-hidden") === "true" || element.closest("[data-hp-kind]")) return false;
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  if (box.width === 0 || box.height === 0 || box.right + scrollX < -1000) return false;
  for (let node = element; node; node = node.parentElement) {
    if (Number(getComputedStyle(node).opacity) < 0.01) return false;
  }
  return true;
};

const findAll = (locator) => {
  const roots = locator.within ? findAll(locator.within) : [scope];
  const found = [...new Set(roots.flatMap((root) => [...root.querySelectorAll(locator.css)]))]
    .filter((element) => locator.hidden || seenByPerson(element))
    .filter((element) => !locator.text || textOf(element) === locator.text)
    .filter((element) => !locator.contains || textOf(element).includes(locator.contains))
    .filter((element) => !locator.has || findAll(locator.has).some((inner) => element.contains(inner)));
  // An element and its wrappers have the same text; the innermost is meant.
  const innermost = locator.text ? found.filter((a) => !found.some((b) => a !== b && a.contains(b))) : found;
  return locator.nth ? innermost.slice(locator.nth - 1, locator.nth) : innermost;
};

const find = (locator) => findAll(locator)[0] ?? null;
