// The model's categories: a search over their names and synonyms, and prompts to click.

import { fetchJson } from "./api.js";
import { createElement, formatCount, getElement } from "./dom.js";

/** Replace the list with the current model's. Clicking an item calls `onPrompt` with its text. */
export async function loadCatalogue(isModelLoaded, onPrompt) {
  const { categories, examples } = await fetchJson("catalogue");
  const createChip = (text) => createElement("button", { onclick: () => onPrompt(text) }, text);
  const chips = new Map(categories.map(({ name }) => [name, createChip(name)]));
  const search = getElement("search");

  function renderMatches() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const isMatch = (text) => words.every((word) => text.toLowerCase().includes(word));
    const matches = new Set([
      ...categories.filter(({ name }) => isMatch(name)),
      ...categories.filter(({ synonyms }) => synonyms.some(isMatch)),
    ]);
    getElement("categories").replaceChildren(...[...matches].map(({ name }) => chips.get(name)));
    const total = formatCount(categories.length, "category", "categories");
    getElement("search-summary").textContent = describeMatches(total, words.length, matches.size);
  }

  function describeMatches(total, wordCount, matchCount) {
    if (categories.length === 0) {
      return isModelLoaded
        ? "This model lists no categories. Describe any object."
        : "Any categories that this model lists appear after the first prompt.";
    }
    if (wordCount === 0) return `${total}. Click to generate.`;
    return `${matchCount || "None"} of ${total}.`;
  }

  getElement("examples").replaceChildren(...examples.map(createChip));
  search.hidden = categories.length === 0;
  search.oninput = renderMatches;
  renderMatches();
}
