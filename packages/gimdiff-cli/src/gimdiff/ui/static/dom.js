// Elements are built from properties and text nodes, so user text is never parsed as HTML.

export const getElement = (id) => document.getElementById(id);

export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Set the text of an element that is hidden while it has none. */
export function setOptionalText(element, text) {
  Object.assign(element, { textContent: text, hidden: !text });
}

export const formatCount = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
