// The selected entry: its mesh and figures, or else its progress or its error.

import { buildSelection } from "./api.js";
import { createElement, formatCount, getElement } from "./dom.js";

const WELCOME = "Type a prompt, or click an example or a category.";
const LOADING = "Loading the model, which downloads files on first use…";

function describeView(entry, view) {
  const { seed } = entry.result;
  const extent = view.extent.map((length) => Number(length.toPrecision(3))).join(" × ");
  return [
    seed === null ? "" : `Seed ${seed}`,
    `${formatCount(view.face_count, "triangle")} in ${formatCount(view.part_count, "part")}`,
    `${extent} m`,
    view.decimation_error ? `decimation error ${(100 * view.decimation_error).toFixed(2)}%` : "",
  ].filter(Boolean).join(" · ");
}

function describeProgress(entry, isModelLoading) {
  if (entry.state === "waiting") {
    return isModelLoading ? `${LOADING} This request is queued.` : "Waiting for the earlier requests…";
  }
  const seconds = Math.floor((Date.now() - entry.startTime) / 1000);
  const elapsed = seconds < 2 ? "" : ` ${seconds} s`;
  if (entry.path === "upload") return `Reading the mesh…${elapsed}`;
  if (isModelLoading) return LOADING + elapsed;
  return `Generating…${elapsed}`;
}

export class Stage {
  #history;
  #viewer;
  /** The JSON of the selection that is displayed or being fetched, and the displayed result. */
  #key;
  #displayedResult;

  constructor(history, viewer) {
    this.#history = history;
    this.#viewer = viewer;
    getElement("retry").onclick = () => history.enqueueEntry(history.selected);
    getElement("force").onclick = () => {
      history.selected.body.allow_unknown = true;
      history.enqueueEntry(history.selected);
    };
  }

  renderEntry(entry, isModelLoading) {
    const isFailed = entry?.state === "failed";
    getElement("title").textContent = entry?.title ?? "";
    getElement("force").hidden = !(isFailed && entry.isUnknownCategory);
    getElement("retry").hidden = !(isFailed && entry.body && !entry.isUnknownCategory);
    if (entry?.state === "done") {
      this.#loadView(entry);
      return;
    }
    this.#key = undefined;
    if (!entry) this.#showMessage(WELCOME);
    else this.#showMessage(isFailed ? entry.error : describeProgress(entry, isModelLoading), isFailed);
  }

  /** Fetch the view again at the next `renderEntry`, as after a lost connection. */
  invalidateView() {
    this.#key = undefined;
  }

  async #loadView(entry) {
    const key = JSON.stringify(buildSelection(entry));
    if (key === this.#key) return;
    this.#key = key;
    if (this.#displayedResult !== entry.result) this.#showMessage("Loading…");
    getElement("stage").ariaBusy = "true";
    try {
      const view = await this.#history.fetchView(entry);
      const textures = await this.#viewer.decodeTextures(view);
      if (key === this.#key) this.#showView(entry, view, textures);
    } catch (error) {
      if (key === this.#key) {
        this.#showMessage(error.message, true);
        getElement("retry").hidden = !entry.body;
      }
    }
  }

  #showView(entry, view, textures) {
    if (this.#viewer.isSupported) {
      this.#viewer.canvas.hidden = false;
      this.#viewer.setMesh(view, textures);
      getElement("overlay").hidden = true;
    } else {
      this.#showMessage("The 3D view needs WebGL 2, which this browser lacks. Downloads still work.");
    }
    this.#displayedResult = entry.result;
    getElement("stage").ariaBusy = "false";
    getElement("summary").textContent = describeView(entry, view);
    Object.assign(getElement("atlas"), { src: `data:image/png;base64,${view.atlas}`, hidden: false });
    const notes = [...entry.result.notes, ...view.notes];
    if (entry.body?.allow_unknown) notes.unshift("the model was not trained on anything like this");
    getElement("notes").replaceChildren(...notes.map((note) => createElement("li", {}, note)));
  }

  #showMessage(text, isError = false) {
    this.#displayedResult = undefined;
    this.#viewer.canvas.hidden = getElement("atlas").hidden = true;
    getElement("overlay").hidden = false;
    getElement("stage").ariaBusy = "false";
    getElement("summary").textContent = "";
    getElement("notes").replaceChildren();
    const message = getElement("message");
    // A screen reader announces every assignment.
    if (message.textContent !== text) message.textContent = text;
    message.classList.toggle("failed", isError);
  }
}
