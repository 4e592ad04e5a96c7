// The form that edits the selected result.

import { formatCount, getElement } from "./dom.js";

function describeEdit(keepShape, keptCount) {
  const parts = formatCount(keptCount, "part");
  if (keepShape && keptCount) return [`Recolours all but ${parts}.`, "recoloured"];
  if (keepShape) return ["Changes only colours and materials.", "recoloured"];
  if (keptCount) return [`Keeps ${parts}, and makes the rest anew.`, `kept ${parts}`];
  return ["Varies the whole. A higher strength departs further.", "variation"];
}

/** Returns the function that shows a finished entry, or undefined, in the form. */
export function connectEditPanel(history) {
  const form = getElement("edit");
  const { prompt, keepShape, strength, count } = form.elements;
  let currentEntry;
  let currentVariationStrength;
  let lastDefaultStrength;

  function renderEntry(entry, variationStrength) {
    if (entry && entry !== currentEntry) prompt.value = entry.editPrompt ?? entry.result.prompt;
    [currentEntry, currentVariationStrength] = [entry, variationStrength];
    if (!entry) return;
    const defaultStrength = keepShape.checked || entry.kept.length ? 1 : variationStrength;
    if (defaultStrength !== lastDefaultStrength) strength.value = lastDefaultStrength = defaultStrength;
    getElement("strength-value").textContent = strength.valueAsNumber.toFixed(2);
    [getElement("edit-hint").textContent] = describeEdit(keepShape.checked, entry.kept.length);
  }

  form.oninput = () => {
    currentEntry.editPrompt = prompt.value;
    renderEntry(currentEntry, currentVariationStrength);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const { result, settings, kept } = currentEntry;
    const createRequest = () => ({
      title: prompt.value,
      origin: describeEdit(keepShape.checked, kept.length)[1],
      path: "edit",
      settings: { faces: settings.faces },
      body: {
        source_id: result.id,
        settings,
        kept,
        prompt: prompt.value,
        keep_shape: keepShape.checked,
        strength: strength.valueAsNumber,
      },
    });
    history.addRequests(Array.from({ length: count.valueAsNumber }, createRequest));
  };
  return renderEntry;
}
