// Print Khronos's validator's findings on each GLB file named, as a JSON list.
const { readFileSync } = require("node:fs");
const { readFile } = require("node:fs/promises");
const { dirname, join } = require("node:path");
const { validateBytes } = require("gltf-validator");

function validateFile(path) {
  return validateBytes(new Uint8Array(readFileSync(path)), {
    externalResourceFunction: async (uri) =>
      new Uint8Array(await readFile(join(dirname(path), decodeURIComponent(uri)))),
  });
}

Promise.all(process.argv.slice(2).map(validateFile)).then((reports) =>
  console.log(JSON.stringify(reports.map((report) => report.issues))),
);
