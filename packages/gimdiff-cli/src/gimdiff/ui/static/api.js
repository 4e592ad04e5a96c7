// Calls to api.py. Every failure is an Error whose message can be displayed.

async function sendRequest(path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(`api/${path}`, {
    method: body === undefined ? "GET" : "POST",
    headers: isJson ? { "Content-Type": "application/json" } : {},
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Error("the server did not answer");
  });
  if (response.ok) return response;
  const details = await response.json().catch(() => ({}));
  const error = new Error(details.error ?? "the server failed; its terminal has the details");
  throw Object.assign(error, { isUnknownCategory: details.is_unknown_category });
}

export const fetchJson = async (path, body) => (await sendRequest(path, body)).json();

export const buildSelection = (entry) => ({ id: entry.result.id, settings: entry.settings });

export async function downloadEntries(entries, format) {
  const response = await sendRequest("download", { items: entries.map(buildSelection), format });
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  // The browser may read the blob only after its save dialog closes.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
