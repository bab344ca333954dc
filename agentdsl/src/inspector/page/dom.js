// Makes elements. Strings become text nodes, so nothing that a user wrote is ever parsed.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} spec A tag, then its classes: `span.chip.bad`.
 * @param {Child[]} children
 */
export function el(spec, ...children) {
  const [tag = "div", ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
function present(children) {
  return children.flatMap((child) => (child ? [child] : []));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * A button that the view handles by name, so that it may be redrawn at any time.
 * @param {string} classes
 * @param {string} action
 * @param {string | number} subject
 * @param {Child[]} children
 */
export function action(classes, action, subject, ...children) {
  const button = el(`button.${classes}`, ...children);
  Object.assign(button.dataset, { action, subject });
  return button;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Leaves an element that would not change alone, and with it the user's selection and focus.
 * @param {string} id
 * @param {Child[]} children
 */
export function fill(id, ...children) {
  const element = byId(id);
  const wanted = present(children).map((it) => (typeof it === "string" ? new Text(it) : it));
  const shown = element.childNodes;
  if (wanted.length === shown.length && wanted.every((it, at) => it.isEqualNode(shown.item(at)))) {
    return;
  }
  const focused = element.querySelector("button:focus");
  const scrolled = Array.from(element.querySelectorAll(".scrolls"), (it) => it.scrollTop);
  element.replaceChildren(...wanted);
  element.querySelectorAll(".scrolls").forEach((it, at) => {
    it.scrollTop = scrolled[at] ?? 0;
  });
  if (focused instanceof HTMLElement) {
    const { action, subject } = focused.dataset;
    const isTwin = (/** @type {HTMLElement} */ it) =>
      it.dataset.action === action && it.dataset.subject === subject;
    Array.from(element.querySelectorAll("button")).find(isTwin)?.focus({ preventScroll: true });
  }
}

/** @param {number} time */
export function seconds(time) {
  if (time < 60) return `${time.toFixed(3)} s`;
  const pad = (/** @type {number} */ part) => `${Math.floor(part)}`.padStart(2, "0");
  return `${Math.floor(time / 3600)}:${pad((time / 60) % 60)}:${pad(time % 60)}${(time % 1).toFixed(3).slice(1)}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
