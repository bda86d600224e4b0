// Elements are only ever built from text, so no name can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (value != null) element.setAttribute(name, value);
  element.append(...children.filter(child => child != null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const byId = id => document.getElementById(id);

// A style goes through the CSSOM: the Content Security Policy refuses the attribute.
function copyAttributes(from, to) {
  for (const name of to.getAttributeNames())
    if (!from.hasAttribute(name)) to.removeAttribute(name);
  for (const {name, value} of from.attributes) {
    if (name === 'style') to.style.cssText = value;
    else if (to.getAttribute(name) !== value) to.setAttribute(name, value);
  }
}

// Changes only what differs, so that a refresh spoils no click, tooltip, focus or selected text.
export function show(parent, children) {
  const wanted = children.filter(Boolean);
  wanted.forEach((child, index) => {
    const old = parent.childNodes[index];
    if (!old) {
      parent.append(child);
    } else if (old.isEqualNode(child)) {
      return;
    } else if (old.nodeType === Node.ELEMENT_NODE && old.nodeName === child.nodeName) {
      copyAttributes(child, old);
      show(old, [...child.childNodes]);
    } else {
      old.replaceWith(child);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}
