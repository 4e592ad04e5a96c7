// The triangle budget and the size. A value that is still being typed is not an error.

import { getElement, setOptionalText } from "./dom.js";

const TYPING_DELAY_MS = 500;
const REQUIREMENTS = {
  faces: "the triangle budget must be a whole number from 4 to 10,000,000",
  size: "the longest side must be from 0.000001 to 1,000,000 m",
};

/** Returns the function that shows a finished entry, or undefined, in the fields. */
export function connectSettingsPanel(history) {
  let currentEntry;
  let timer;

  function applyField(name) {
    const input = getElement(name);
    if (!currentEntry || !input.validity.valid) return;
    const value = input.value === "" ? null : input.valueAsNumber;
    history.updateEntry(currentEntry, { settings: { ...currentEntry.settings, [name]: value } });
  }

  function renderError() {
    const name = Object.keys(REQUIREMENTS).find((id) => !getElement(id).validity.valid);
    setOptionalText(getElement("settings-error"), REQUIREMENTS[name] ?? "");
  }

  for (const name of Object.keys(REQUIREMENTS)) {
    getElement(name).oninput = () => {
      setOptionalText(getElement("settings-error"), "");
      clearTimeout(timer);
      timer = setTimeout(applyField, TYPING_DELAY_MS, name);
    };
    getElement(name).onchange = () => {
      clearTimeout(timer);
      renderError();
      applyField(name);
    };
  }

  return function renderEntry(entry) {
    if (entry === currentEntry) return;
    currentEntry = entry;
    clearTimeout(timer);
    for (const name of Object.keys(REQUIREMENTS)) getElement(name).value = entry?.settings[name] ?? "";
    getElement("faces").placeholder = entry?.result.default_faces ?? "";
    getElement("download-image").hidden = !entry?.result.has_geometry_image;
    renderError();
  };
}
