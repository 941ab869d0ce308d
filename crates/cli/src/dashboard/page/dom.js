// Builds elements, and updates them in place. Text only ever becomes a text node.

/** @typedef {Node | string | number | false | null | undefined} Child */

const SVG_TAGS = new Set(["svg", "line", "path", "polyline", "rect", "circle", "text", "title"]);

/**
 * @param {string} tag
 * @param {Record<string, string | number | boolean | null | undefined>} attributes
 * @param {...(Child | Child[])} children
 * @returns {Element}
 */
export function h(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/**
 * Gives `shown` the children of `wanted`, keeping the nodes it can, so that focus and selection survive.
 * A node with an id is kept only for the same id, so a focused button never turns into another.
 * @param {Element} shown
 * @param {Element} wanted
 */
export function morph(shown, wanted) {
  const children = [...wanted.childNodes];
  children.forEach((child, index) => {
    const id = child instanceof Element ? child.id : "";
    const here = shown.childNodes[index] ?? null;
    const old = id ? [...shown.children].find((other) => other.id === id) : here;
    const isAlike = old?.nodeName === child.nodeName && (old instanceof Element ? old.id : "") === id;
    if (!old || !isAlike) {
      shown.insertBefore(child, here);
      return;
    }
    if (old !== here) shown.insertBefore(old, here);
    if (old instanceof Element && child instanceof Element) {
      copyAttributes(old, child);
      morph(old, child);
    } else if (old.nodeValue !== child.nodeValue) {
      old.nodeValue = child.nodeValue;
    }
  });
  while (shown.childNodes.length > children.length) shown.lastChild?.remove();
}

/**
 * @param {Element} shown
 * @param {Element} wanted
 */
function copyAttributes(shown, wanted) {
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    // Whether a <details> is open is the reader's choice.
    if (name === "open" || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}
