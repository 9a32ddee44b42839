// Writes the MCP registry's entry, which points to the npm launcher.
import fs from "node:fs";
import path from "node:path";

export function writeServerJSON({ OWNER, NPM_SCOPE, version, title, description }, destination) {
  const server = {
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: `io.github.${OWNER}/xhs-mcp`,
    title,
    description,
    version,
    packages: [
      {
        registryType: "npm",
        identifier: `@${NPM_SCOPE}/xhs-mcp`,
        version,
        transport: { type: "stdio" },
        packageArguments: [{ type: "positional", value: "mcp" }],
        environmentVariables: [
          { name: "XHS_SANDBOX", description: "Try the tools on a built-in mock site, with no real account", format: "boolean" },
          { name: "XHS_APPROVAL", description: "With writes, each write waits for your approval", choices: ["off", "writes"] },
        ],
      },
    ],
  };
  fs.mkdirSync(destination, { recursive: true });
  fs.writeFileSync(path.join(destination, "server.json"), JSON.stringify(server, null, 2) + "\n");
}
