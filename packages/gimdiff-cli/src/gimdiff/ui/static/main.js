// Connects the panels to the history and to the server's status.

import { downloadEntries, fetchJson } from "./api.js";
import { loadCatalogue } from "./catalogue.js";
import { getElement, setOptionalText } from "./dom.js";
import { connectEditPanel } from "./edit_panel.js";
import { ResultHistory } from "./history.js";
import { connectHistoryStrip } from "./history_strip.js";
import { PartsPanel } from "./parts_panel.js";
import { connectSettingsPanel } from "./settings_panel.js";
import { Stage } from "./stage.js";
import { Viewer } from "./viewer.js";

const POLL_INTERVAL_MS = 1000;
const MESH_NAME = /\.(glb|gltf|obj|ply|stl|npz)$/i;

const history = new ResultHistory();
const viewer = new Viewer(document.querySelector("canvas"));
const stage = new Stage(history, viewer);
const partsPanel = new PartsPanel(history, viewer);
const renderEditPanel = connectEditPanel(history);
const renderSettingsPanel = connectSettingsPanel(history);
const generateForm = getElement("generate");
let status = {};

function renderSelection() {
  const finished = history.selected?.state === "done" ? history.selected : undefined;
  getElement("controls").disabled = !finished;
  stage.renderEntry(history.selected, status.is_loading);
  partsPanel.renderEntry(finished, status.can_keep_parts ?? true);
  renderEditPanel(finished, status.variation_strength);
  renderSettingsPanel(finished);
}

function download(entries, format) {
  const errorLine = getElement("download-error");
  setOptionalText(errorLine, "");
  downloadEntries(entries, format).catch((error) =>
    setOptionalText(errorLine, `The download failed: ${error.message}`),
  );
}

function submitPrompt(prompt) {
  generateForm.elements.prompt.value = prompt;
  generateForm.requestSubmit();
}

async function pollStatus() {
  const banner = getElement("connection");
  try {
    const next = await fetchJson("status");
    if (next.server_id !== status.server_id || next.is_loaded !== status.is_loaded) {
      loadCatalogue(next.is_loaded, submitPrompt).catch((error) => {
        getElement("search-summary").textContent = `The categories cannot be read: ${error.message}`;
      });
    }
    const hasChanged = !banner.hidden || JSON.stringify(next) !== JSON.stringify(status);
    if (!banner.hidden) stage.invalidateView();
    status = next;
    banner.hidden = true;
    history.expireResults(status.server_id);
    if (hasChanged || history.selected?.state === "running") renderSelection();
  } catch {
    banner.hidden = false;
  }
  setTimeout(pollStatus, POLL_INTERVAL_MS);
}

generateForm.onsubmit = (event) => {
  event.preventDefault();
  const { prompt, seed, count } = generateForm.elements;
  const createRequest = (_, index) => ({
    title: prompt.value,
    origin: "generated",
    path: "generate",
    body: { prompt: prompt.value, seed: seed.value === "" ? null : seed.valueAsNumber + index },
  });
  history.addRequests(Array.from({ length: count.valueAsNumber }, createRequest));
};

getElement("upload").onsubmit = (event) => {
  event.preventDefault();
  const body = new FormData(event.target);
  const isConversion = event.submitter.name === "convert";
  if (!isConversion) body.delete("resolution");
  const names = body.getAll("files").map((file) => file.name);
  const title = names.find((name) => MESH_NAME.test(name)) ?? names[0];
  history.addRequests([{ title, origin: isConversion ? "converted" : "opened", path: "upload", body }]);
};

for (const button of document.querySelectorAll("#formats button, #download-image")) {
  button.onclick = () => {
    // A download must not silently use the last valid settings.
    if (["faces", "size"].every((id) => getElement(id).reportValidity())) {
      download([history.selected], button.value);
    }
  };
}
getElement("explode").oninput = (event) => viewer.setExplosion(event.target.valueAsNumber);
getElement("reset-camera").onclick = () => viewer.camera.resetPose();
// Some browsers restore a control's value on reload.
viewer.setExplosion(getElement("explode").valueAsNumber);

connectHistoryStrip(history, download);
history.addEventListener("change", renderSelection);
history.selectEntry(history.selected);
pollStatus();
