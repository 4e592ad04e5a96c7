// The thumbnails under the view, and the buttons that act on them.

import { createElement, getElement } from "./dom.js";

const STATE_LABELS = { waiting: "Waiting", running: "Working…", failed: "Failed", done: "" };

export function connectHistoryStrip(history, download) {
  const items = new Map();
  const listFinished = () => history.entries.filter((entry) => entry.state === "done");
  const listMarked = () => listFinished().filter((entry) => entry.isMarked);
  const areAllMarked = () => listFinished().length > 0 && listFinished().every((x) => x.isMarked);
  let lastSelected;

  function createItem(entry) {
    const image = createElement("img", { alt: "" });
    const state = createElement("span", { className: "state" });
    const button = createElement(
      "button",
      { title: entry.title, onclick: () => history.selectEntry(entry) },
      image,
      state,
      createElement("span", {}, entry.title),
      createElement("span", { className: "hint" }, entry.origin),
    );
    const checkbox = createElement("input", {
      type: "checkbox",
      ariaLabel: `Select ${entry.title}`,
      onchange: () => history.updateEntry(entry, { isMarked: checkbox.checked }),
    });
    const element = createElement("li", {}, button, checkbox);
    getElement("history").prepend(element);
    return { element, image, state, button, checkbox };
  }

  function renderStrip() {
    for (const [entry, { element }] of items) {
      if (!history.entries.includes(entry)) {
        element.remove();
        items.delete(entry);
      }
    }
    for (const entry of history.entries) {
      if (!items.has(entry)) items.set(entry, createItem(entry));
      const { element, image, state, button, checkbox } = items.get(entry);
      const isDone = entry.state === "done";
      const source = `data:image/jpeg;base64,${entry.thumbnail}`;
      if (isDone && image.src !== source) image.src = source;
      element.dataset.state = entry.state;
      image.hidden = checkbox.hidden = !isDone;
      Object.assign(state, { hidden: isDone, textContent: STATE_LABELS[entry.state] });
      checkbox.checked = entry.isMarked;
      button.ariaCurrent = String(entry === history.selected);
    }
    if (lastSelected !== history.selected) {
      lastSelected = history.selected;
      items.get(lastSelected)?.element.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    const markedCount = listMarked().length;
    Object.assign(getElement("download-marked"), {
      disabled: markedCount === 0,
      textContent: markedCount > 1 ? `Download ${markedCount} as a zip` : "Download selected",
    });
    Object.assign(getElement("mark-all"), {
      disabled: listFinished().length === 0,
      textContent: areAllMarked() ? "Select none" : "Select all",
    });
    getElement("remove").disabled = !history.selected;
  }

  getElement("mark-all").onclick = () => {
    const isMarked = !areAllMarked();
    for (const entry of listFinished()) entry.isMarked = isMarked;
    history.selectEntry(history.selected);
  };
  getElement("download-marked").onclick = () =>
    download(listMarked(), getElement("archive-format").value);
  getElement("remove").onclick = () => history.removeEntry(history.selected);
  history.addEventListener("change", renderStrip);
}
