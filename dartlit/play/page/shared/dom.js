// Elements are built here alone, and strings become text nodes, so nothing a user types is read as HTML.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);

export const classes = (flags) => Object.keys(flags).filter((name) => flags[name]).join(" ");

export const replace = (element, ...children) => element.replaceChildren(...present(children));

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

const drawnFrom = new WeakMap();

/** Builds anew only when `data` has changed, which keeps focus, scrolling and a tap that is under way. */
export function redraw(element, data, build) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  replace(element, build());
}
