// Builds every package into ./dist: GoReleaser's, then those for npm and the MCP registry. It uploads nothing.
//
//   VERSION=… [OWNER=…] [NPM_SCOPE=…] [DOWNLOAD_URL=…] [HOMEPAGE=…] node release.js [GORELEASER FLAGS]
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { packForNpm } from "./npm.js";
import { writeServerJSON } from "./registry.js";

const readJSON = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

// These forms need no escaping in Ruby, JSON or YAML.
const address = [/^https:\/\/[\w.-]+(:\d+)?(\/[\w.~%+@/-]*)?$/, "an https address with no query"];
const forms = {
  OWNER: [/^[A-Za-z0-9][A-Za-z0-9-]{0,31}$/, "the name of a GitHub user or organisation"],
  NPM_SCOPE: [/^[a-z0-9][a-z0-9._-]*$/, "an npm scope in lower case"],
  DOWNLOAD_URL: address,
  HOMEPAGE: address,
};

function readVariables() {
  const values = {};
  for (const [name, [form, wanted]] of Object.entries(forms)) {
    const value = process.env[name]?.trim().replace(/^@|\/+$/g, "");
    if (value && !form.test(value)) {
      console.error(`${name} must be ${wanted}, not ${JSON.stringify(process.env[name])}. Correct it or leave it out.`);
      process.exit(2);
    }
    values[name] = value || undefined;
  }
  values.HOMEPAGE ??= values.DOWNLOAD_URL;
  return values;
}

// The variables that each folder of dist needs.
const needs = {
  homebrew: ["DOWNLOAD_URL"],
  scoop: ["DOWNLOAD_URL"],
  winget: ["OWNER", "DOWNLOAD_URL"],
  npm: ["NPM_SCOPE"],
  registry: ["OWNER", "NPM_SCOPE"],
};

const variables = readVariables();
const missing = (folder) => needs[folder].filter((name) => !variables[name]);
const wanted = (folder) => missing(folder).length === 0;
const { display_name: title, description, license } = readJSON(path.join(import.meta.dirname, "manifest.json"));

const skips = ["homebrew", "scoop", "winget"].filter((folder) => !wanted(folder)).map((folder) => `--skip=${folder}`);
const build = spawnSync("goreleaser", ["release", "--snapshot", "--clean", ...skips, ...process.argv.slice(2)], {
  env: { ...process.env, ...variables, DESCRIPTION: description },
  stdio: "inherit",
});
if (build.error) console.error(`Cannot run GoReleaser (${build.error.code}). Install the version in packaging/tools.yml.`);
if (build.status !== 0) process.exit(1);

const values = { ...variables, version: readJSON("dist/metadata.json").version, title, description, license };
const programs = readJSON("dist/artifacts.json").filter(({ type }) => type === "Binary");
if (wanted("npm")) packForNpm(programs, values, path.resolve("dist/npm"));
if (wanted("registry")) writeServerJSON(values, "dist/registry");
for (const folder of Object.keys(needs)) {
  console.log(wanted(folder) ? `Made dist/${folder}.` : `Skipped dist/${folder}: it needs ${missing(folder).join(", ")}.`);
}
