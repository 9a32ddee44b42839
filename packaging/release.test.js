// Runs release.js and GoReleaser with a compiler that writes stub programs, so that no platform is compiled.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import YAML from "yaml";

// The registry's own module holds the schema of server.json.
const registry = "github.com/modelcontextprotocol/registry@v1.5.0";
const variables = { OWNER: "example", NPM_SCOPE: "@example", DOWNLOAD_URL: "https://example.com/v1.2.3/" };
const stub = `#!/bin/sh
[ "$1" = wait ] || { printf '%s|' "$@"; cat; echo talk >&2; exit 7; }
for signal in INT TERM HUP; do trap "echo $signal; exit 3" $signal; done
echo ready
# A shell runs a trap only between commands, so one long wait could miss a signal that came just before it.
for _ in $(seq 600); do sleep 0.1; done
`;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "xhs-mcp-release-"));
after(() => fs.rmSync(scratch, { recursive: true }));

const checkout = (name) => path.join(import.meta.dirname, "..", name);
const compiler = path.join(scratch, "compiler");
fs.writeFileSync(path.join(scratch, "stub"), stub, { mode: 0o755 });
fs.writeFileSync(compiler, `#!/bin/sh
while [ $# -gt 0 ] && [ "$1" != -o ]; do shift; done
[ $# = 0 ] || cp "${scratch}/stub" "$2"
`, { mode: 0o755 });

// release runs the real configuration, with the given changes to its build.
function release(given, build = {}) {
  const dir = fs.mkdtempSync(path.join(scratch, "release-"));
  for (const name of ["cmd", "docs", "examples", "plugin", "LICENSE", "NOTICES.md", "README.md"]) {
    fs.cpSync(checkout(name), path.join(dir, name), { recursive: true });
  }
  fs.symlinkSync(import.meta.dirname, path.join(dir, "packaging"));
  const config = YAML.parse(fs.readFileSync(checkout(".goreleaser.yaml"), "utf8"));
  Object.assign(config.builds[0], { tool: compiler }, build);
  fs.writeFileSync(path.join(dir, ".goreleaser.yaml"), YAML.stringify(config));

  const env = { PATH: process.env.PATH, HOME: scratch, npm_config_update_notifier: "false", VERSION: "1.2.3", ...given };
  const run = spawnSync(process.execPath, [path.join(import.meta.dirname, "release.js")], { cwd: dir, env, encoding: "utf8" });
  const at = (name) => path.join(dir, "dist", name);
  return { ...run, at, read: (name) => fs.readFileSync(at(name), "utf8") };
}

const whole = release(variables);
assert.equal(whole.status, 0, whole.stderr);

function download(goos, goarch) {
  const name = `xhs-mcp_1.2.3_${goos}_${goarch}.${goos === "windows" ? "zip" : "tar.gz"}`;
  return [`https://example.com/v1.2.3/${name}`, createHash("sha256").update(fs.readFileSync(whole.at(name))).digest("hex")];
}

const wingetFile = (part) => whole.read(`winget/manifests/e/example/xhs-mcp/1.2.3/example.xhs-mcp${part}.yaml`);
const tarball = (suffix) => whole.at(`npm/example-xhs-mcp${suffix}-1.2.3.tgz`);
const manifestOf = (suffix) => JSON.parse(execFileSync("tar", ["-xOf", tarball(suffix), "package/package.json"]));

// install unpacks the launcher and the given platforms' packages, and returns the launcher.
function install(...platforms) {
  const dir = fs.mkdtempSync(path.join(scratch, "install-"));
  for (const suffix of ["", ...platforms.map((platform) => `-${platform}`)]) {
    const folder = path.join(dir, `node_modules/@example/xhs-mcp${suffix}`);
    fs.mkdirSync(folder, { recursive: true });
    execFileSync("tar", ["-xf", tarball(suffix), "-C", folder, "--strip-components=1"]);
  }
  return path.join(dir, "node_modules/@example/xhs-mcp/launcher.cjs");
}

test("each manifest pairs a platform with its own archive and checksum", () => {
  const windows = [download("windows", "amd64"), download("windows", "arm64")];
  const { architecture } = JSON.parse(whole.read("scoop/xhs-mcp.json"));
  assert.deepEqual([architecture["64bit"], architecture.arm64].map(({ url, hash }) => [url, hash]), windows);

  const { Installers } = YAML.parse(wingetFile(".installer"));
  const installers = ["x64", "arm64"].map((cpu) => Installers.find(({ Architecture }) => Architecture === cpu));
  assert.deepEqual(installers.map((installer) => [installer.InstallerUrl, installer.InstallerSha256]), windows);

  const cask = whole.read("homebrew/Casks/xhs-mcp.rb").matchAll(/on_(\w+) do|(?:url|sha256) "(.+)"/g);
  const both = (goos) => ["intel", ...download(goos, "amd64"), "arm", ...download(goos, "arm64")];
  assert.deepEqual([...cask].map((match) => match[1] ?? match[2]), ["macos", ...both("darwin"), "linux", ...both("linux")]);
});

test("each winget manifest names its schema, package and version", () => {
  for (const text of ["", ".installer", ".locale.en-US"].map(wingetFile)) {
    const { ManifestType, ManifestVersion, PackageIdentifier, PackageVersion } = YAML.parse(text);
    const schema = `https://aka.ms/winget-manifest.${ManifestType}.${ManifestVersion}.schema.json`;
    assert.ok(text.split("\n").includes(`# yaml-language-server: $schema=${schema}`), text);
    assert.deepEqual([PackageIdentifier, PackageVersion], ["example.xhs-mcp", "1.2.3"]);
  }
});

test("each manifest states the licence that the notices add up to", () => {
  const [, license] = fs.readFileSync(checkout("NOTICES.md"), "utf8").match(/so its licence is:\s+(.+)/);
  const stated = {
    "packaging/manifest.json": JSON.parse(fs.readFileSync(checkout("packaging/manifest.json"))).license,
    "the npm launcher": manifestOf("").license,
    "an npm platform package": manifestOf("-linux-x64").license,
    "scoops in .goreleaser.yaml": JSON.parse(whole.read("scoop/xhs-mcp.json")).license,
    "winget in .goreleaser.yaml": YAML.parse(wingetFile(".locale.en-US")).License,
  };
  for (const [place, value] of Object.entries(stated)) assert.equal(value, license, `${place} must state: ${license}`);
});

test("every package holds the licence and the notices", () => {
  const packages = fs.readdirSync(whole.at("."), { recursive: true }).filter((name) => /\.(tar\.gz|tgz|zip|mcpb)$/.test(name));
  assert.equal(packages.length, 6 + 6 + 7); // archives, extensions and npm packages
  for (const name of packages) {
    const [lister, flag] = name.endsWith("gz") ? ["tar", "-tf"] : ["unzip", "-Z1"];
    const listing = execFileSync(lister, [flag, whole.at(name)], { encoding: "utf8" });
    for (const file of [/^(package\/)?LICENSE$/m, /^(package\/)?NOTICES\.md$/m]) assert.match(listing, file, name);
  }
});

test("server.json fits the registry's schema, and names the launcher", () => {
  const { Dir } = JSON.parse(execFileSync("go", ["mod", "download", "-json", registry], { cwd: scratch }));
  const schema = JSON.parse(fs.readFileSync(path.join(Dir, "internal/validators/schemas/2025-12-11.json")));
  const server = JSON.parse(whole.read("registry/server.json"));
  const ajv = addFormats(new Ajv({ strict: false }));
  assert.ok(ajv.validate(schema, server), ajv.errorsText());
  const launcher = manifestOf("");
  assert.deepEqual([server.$schema, server.name, server.packages[0].identifier], [schema.$id, launcher.mcpName, launcher.name]);
});

test("npm installs one platform's package, and runs no script", () => {
  const launcher = manifestOf("");
  assert.equal(Object.keys(launcher.optionalDependencies).length, 6);
  assert.equal(launcher.scripts, undefined);
  for (const system of ["linux", "darwin", "win32"]) {
    for (const cpu of ["x64", "arm64"]) {
      const carrier = manifestOf(`-${system}-${cpu}`);
      assert.deepEqual([carrier.os, carrier.cpu, carrier.scripts], [[system], [cpu], undefined]);
      assert.equal(launcher.optionalDependencies[carrier.name], carrier.version);
    }
  }
  assert.match(execFileSync("tar", ["-tf", tarball("-win32-x64")]).toString(), /^package\/bin\/xhs-mcp\.exe$/m);
});

test("what lacks a variable is skipped, with the reason", () => {
  const made = ({ at }) => ["homebrew", "scoop", "winget", "npm", "registry"].filter((name) => fs.existsSync(at(name)));
  const onePlatform = { goos: ["linux"], goarch: ["amd64"] };
  const bare = release({}, onePlatform);
  assert.deepEqual([bare.status, made(bare)], [0, []], bare.stderr);
  assert.match(bare.stdout, /^Skipped dist\/registry: it needs OWNER, NPM_SCOPE\.$/m);

  const partial = release({ DOWNLOAD_URL: variables.DOWNLOAD_URL }, { ...onePlatform, goos: ["darwin", "windows"] });
  assert.deepEqual([partial.status, made(partial)], [0, ["homebrew", "scoop"]], partial.stderr);
});

test("a malformed variable is refused by name", () => {
  const refused = release({ DOWNLOAD_URL: 'https://example.com/"#{1}' });
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /^DOWNLOAD_URL must be an https address/);
});

for (const [way, flags] of [["in Node's place", []], ["as a child", ["--import", "data:text/javascript,process.execve=undefined"]]]) {
  test(`the launcher runs the program ${way}, with its streams, signals and exit code`, { timeout: 60_000 }, async () => {
    const launch = [...flags, install(`${process.platform}-${process.arch}`)];
    const run = spawnSync(process.execPath, [...launch, "a b", "咖啡"], { input: "typed", encoding: "utf8" });
    assert.deepEqual([run.stdout, run.stderr, run.status], ["a b|咖啡|typed", "talk\n", 7]);

    for (const signal of ["INT", "TERM", "HUP"]) {
      const launcher = spawn(process.execPath, [...launch, "wait"]);
      await once(launcher.stdout, "data");
      launcher.kill(`SIG${signal}`);
      const [[heard], [code]] = await Promise.all([once(launcher.stdout, "data"), once(launcher, "exit")]);
      assert.deepEqual([String(heard), code], [`${signal}\n`, 3]);
    }
  });
}

test("the launcher says how to get a package that is missing", () => {
  const run = spawnSync(process.execPath, [install()], { encoding: "utf8", env: { XHS_LANG: "zh" } });
  assert.equal(run.status, 1);
  assert.match(run.stderr, /请重新安装 @example\/xhs-mcp/);
});
