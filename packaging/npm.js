// Packs the npm launcher, and one package for each built program.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const here = (name) => path.join(import.meta.dirname, name);
const legalFiles = { LICENSE: here("../LICENSE"), "NOTICES.md": here("../NOTICES.md") };
const nodeNames = { windows: "win32", amd64: "x64" };

// pack writes one tarball. files maps a name in the package to its source.
function pack(manifest, files, destination) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "xhs-mcp-npm-"));
  try {
    for (const [name, source] of Object.entries({ ...legalFiles, ...files })) fs.cpSync(source, path.join(dir, name));
    fs.writeFileSync(path.join(dir, "package.json"), JSON.stringify(manifest, null, 2));
    execFileSync("npm", ["pack", "--silent", "--pack-destination", destination], { cwd: dir, stdio: ["ignore", "ignore", "inherit"] });
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}

// packForNpm takes GoReleaser's records of the programs, and the release's variables and metadata.
export function packForNpm(programs, { NPM_SCOPE, OWNER, HOMEPAGE, version, description, license }, destination) {
  fs.mkdirSync(destination, { recursive: true });
  const name = `@${NPM_SCOPE}/xhs-mcp`;
  const common = { version, license, homepage: HOMEPAGE, publishConfig: { access: "public" } };
  const optionalDependencies = {};
  for (const program of programs) {
    const [system, cpu] = [program.goos, program.goarch].map((word) => nodeNames[word] ?? word);
    const carrier = `${name}-${system}-${cpu}`;
    optionalDependencies[carrier] = version;
    pack(
      { name: carrier, description: `The program of ${name} for ${system} on ${cpu}`, ...common, os: [system], cpu: [cpu], preferUnplugged: true },
      { [`bin/${path.basename(program.path)}`]: program.path },
      destination,
    );
  }
  // The MCP registry takes mcpName as proof that the package is the owner's.
  const mcpName = OWNER && `io.github.${OWNER}/xhs-mcp`;
  pack(
    { name, description, ...common, mcpName, bin: { "xhs-mcp": "launcher.cjs" }, engines: { node: ">=18" }, optionalDependencies },
    { "launcher.cjs": here("npm/launcher.cjs"), "README.md": here("../README.md") },
    destination,
  );
}
