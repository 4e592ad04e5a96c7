// This tab's requests and results, and the queue that runs them in order.

import { buildSelection, fetchJson } from "./api.js";

const STORAGE_KEY = "gimdiff-history-1";

/** An entry's `state` is "waiting", "running", "done" or "failed". Each change fires "change". */
export class ResultHistory extends EventTarget {
  entries = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
  selected = this.entries.at(-1);
  #queue = Promise.resolve();
  /** The last view that was fetched, and the JSON of the selection that it shows. */
  #lastView = {};

  constructor() {
    super();
    for (const entry of this.entries) {
      if (entry.state === "waiting" || entry.state === "running") {
        Object.assign(entry, { state: "failed", error: "the page was reloaded before this finished" });
      }
      // Files cannot be stored, so an upload cannot be repeated.
      if (entry.path === "upload") entry.body = null;
    }
  }

  /** Queue requests of the form { title, origin, path, body, settings }, and select the first. */
  addRequests(requests) {
    const added = requests.map((request) => ({
      ...request,
      settings: { faces: null, size: null, dropped: [], ...request.settings },
      kept: [],
      isMarked: false,
    }));
    this.entries.push(...added);
    this.selected = added[0];
    for (const entry of added) this.enqueueEntry(entry);
  }

  enqueueEntry(entry) {
    this.updateEntry(entry, { state: "waiting", error: null, isUnknownCategory: false });
    this.#queue = this.#queue.then(() => this.#runEntry(entry));
  }

  updateEntry(entry, changes) {
    Object.assign(entry, changes);
    this.#notifyChange();
  }

  selectEntry(entry) {
    this.selected = entry;
    this.#notifyChange();
  }

  removeEntry(entry) {
    const index = this.entries.indexOf(entry);
    this.entries.splice(index, 1);
    this.selectEntry(this.entries[index] ?? this.entries.at(-1));
  }

  /** Fail the results that an earlier server process made. */
  expireResults(serverId) {
    for (const entry of this.entries) {
      if (entry.state === "done" && entry.result.server_id !== serverId) {
        const error = "the server has restarted, so it no longer has this result";
        this.updateEntry(entry, { state: "failed", error });
      }
    }
  }

  async fetchView(entry) {
    const selection = buildSelection(entry);
    const key = JSON.stringify(selection);
    if (this.#lastView.key === key) return this.#lastView.view;
    const view = await fetchJson("view", selection);
    this.#lastView = { key, view };
    if (entry.settings === selection.settings) this.updateEntry(entry, { thumbnail: view.thumbnail });
    return view;
  }

  async #runEntry(entry) {
    if (!this.entries.includes(entry)) return;
    this.updateEntry(entry, { state: "running", startTime: Date.now() });
    try {
      entry.result = await fetchJson(entry.path, entry.body);
      // Repeating the request then gives the same mesh.
      if (entry.path !== "upload") entry.body.seed = entry.result.seed;
      await this.fetchView(entry);
      this.updateEntry(entry, { state: "done" });
    } catch ({ message, isUnknownCategory }) {
      this.updateEntry(entry, { state: "failed", error: message, isUnknownCategory });
    }
  }

  #notifyChange() {
    this.dispatchEvent(new Event("change"));
    try {
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(this.entries));
    } catch (error) {
      // Above the storage quota, the history still works until the page is reloaded.
      console.warn(error);
    }
  }
}
