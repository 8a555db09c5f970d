// Prints the Khronos validator's report on a file, as JSON.
// Usage: node validate_gltf.js FILE.glb

const { readFileSync } = require("node:fs");
const validator = require("gltf-validator");

validator.validateBytes(new Uint8Array(readFileSync(process.argv[2])), { maxIssues: 0 }).then(
  (report) => console.log(JSON.stringify(report)),
  (error) => {
    console.error(String(error));
    process.exitCode = 1;
  },
);
