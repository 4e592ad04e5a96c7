// The list of parts, with the colours that identify them in the view.

import { createElement, getElement, setOptionalText } from "./dom.js";

const MAX_LISTED_PARTS = 300;
const GOLDEN_ANGLE_DEGREES = 137.508;
const KEPT_TINT = 150;

/** 8-bit RGB. Neighbouring indices differ in hue, and in lightness where hues repeat. */
function computePartColour(index) {
  const hue = (index * GOLDEN_ANGLE_DEGREES) % 360;
  const lightness = [0.5, 0.68, 0.36][index % 3];
  const amplitude = 0.85 * Math.min(lightness, 1 - lightness);
  return [0, 8, 4].map((phase) => {
    const sector = (phase + hue / 30) % 12;
    const level = lightness - amplitude * Math.max(-1, Math.min(sector - 3, 9 - sector, 1));
    return Math.round(255 * level);
  });
}

const toggleIndex = (indices, index) =>
  indices.includes(index) ? indices.filter((other) => other !== index) : [...indices, index];

export class PartsPanel {
  #history;
  #viewer;
  #entry;
  #result;
  #rows = [];
  #hoveredIndex = null;
  /** Only pointing at a row tints a part. Over the view, a tint would hide the true colours. */
  #isRowHovered = false;
  #canKeepParts = true;

  constructor(history, viewer) {
    this.#history = history;
    this.#viewer = viewer;
    viewer.onHover = (index) => this.#setHovered(index);
    viewer.onPick = (index) => this.#canKeepParts && this.#toggleKept(index);
    getElement("colour-parts").onchange = () => this.#renderTints();
    getElement("restore-parts").onclick = () => this.#setDropped([]);
    getElement("release-parts").onclick = () => history.updateEntry(this.#entry, { kept: [] });
  }

  /** `entry` is undefined unless a finished result is selected. */
  renderEntry(entry, canKeepParts) {
    const names = entry?.result.part_names ?? [];
    this.#entry = entry;
    this.#canKeepParts = canKeepParts;
    if (this.#result !== entry?.result) {
      this.#result = entry?.result;
      this.#rows = names.slice(0, MAX_LISTED_PARTS).map((name, i) => this.#createRow(name, i));
      getElement("parts").replaceChildren(...this.#rows.map((row) => row.element));
      this.#setHovered(null);
    }
    const dropped = entry?.settings.dropped ?? [];
    for (const [index, { drop, keep }] of this.#rows.entries()) {
      drop.checked = dropped.includes(index);
      drop.disabled = !drop.checked && dropped.length === names.length - 1;
      keep.checked = entry.kept.includes(index);
      keep.disabled = drop.checked;
      keep.parentElement.hidden = !canKeepParts;
    }
    getElement("restore-parts").disabled = dropped.length === 0;
    Object.assign(getElement("release-parts"), { disabled: !entry?.kept.length, hidden: !canKeepParts });
    getElement("parts-hint").textContent = [
      canKeepParts ? "Click a part in the view to keep it in an edit." : "Point at a part to find it.",
      names.length > MAX_LISTED_PARTS ? `The first ${MAX_LISTED_PARTS} are listed.` : "",
    ].join(" ");
    this.#renderTints();
  }

  #createRow(name, index) {
    const createCheckbox = (action, onchange) => {
      const properties = { className: action.toLowerCase(), ariaLabel: `${action} ${name}` };
      return createElement("input", { type: "checkbox", onchange, ...properties });
    };
    const keep = createCheckbox("Keep", () => this.#toggleKept(index));
    const drop = createCheckbox("Drop", () =>
      this.#setDropped(toggleIndex(this.#entry.settings.dropped, index)),
    );
    const swatch = createElement("span", { className: "swatch" });
    swatch.style.background = `rgb(${computePartColour(index).join(" ")})`;
    const element = createElement(
      "li",
      {
        onpointerenter: () => this.#setHovered(index, true),
        onpointerleave: () => this.#setHovered(null),
      },
      swatch,
      createElement("span", { className: "name", title: name }, name),
      createElement("label", {}, keep, "Keep"),
      createElement("label", {}, drop, "Drop"),
    );
    return { element, keep, drop };
  }

  #toggleKept(index) {
    this.#history.updateEntry(this.#entry, { kept: toggleIndex(this.#entry.kept, index) });
    this.#rows[index]?.element.scrollIntoView({ block: "nearest" });
  }

  #setDropped(dropped) {
    const { settings, kept } = this.#entry;
    this.#history.updateEntry(this.#entry, {
      settings: { ...settings, dropped },
      kept: kept.filter((index) => !dropped.includes(index)),
    });
  }

  #setHovered(index, isRow = false) {
    this.#isRowHovered = isRow;
    this.#rows[this.#hoveredIndex]?.element.classList.remove("hovered");
    this.#rows[index]?.element.classList.add("hovered");
    this.#hoveredIndex = index;
    setOptionalText(getElement("hovered-part"), this.#result?.part_names[index] ?? "");
    this.#renderTints();
  }

  #renderTints() {
    if (!this.#entry) return;
    const isColoured = getElement("colour-parts").checked;
    const { part_names: names } = this.#result;
    const computeTint = (index) => {
      if (this.#isRowHovered) return index === this.#hoveredIndex ? 255 : 0;
      return isColoured ? 255 : KEPT_TINT * this.#entry.kept.includes(index);
    };
    this.#viewer.setTints(names.flatMap((_, i) => [...computePartColour(i), computeTint(i)]));
  }
}
