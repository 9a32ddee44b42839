// A hosted assistant, made of the official TypeScript client, with nothing in common with the server but an address.
// Usage: node remote.js URL PHOTO VIDEO. It prints what it needs of the user, and waits for a line after each.
import assert from "node:assert/strict";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [base, photo, video] = process.argv.slice(2);
const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
async function ask(...words) {
  console.log(...words);
  await lines.next();
}

const kept = {};
const issued = [];
const redirectUrl = "https://assistant.invalid/callback";
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "Hosted Assistant", redirect_uris: [redirectUrl], token_endpoint_auth_method: "client_secret_post" },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void issued.push((kept.tokens = tokens)),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  redirectToAuthorization: (address) => void (kept.authorize = address),
};
const streamable = () => new StreamableHTTPClientTransport(new URL(`${base}/mcp`), { authProvider });
async function connect(transport) {
  const client = new Client({ name: "hosted", version: "1" });
  await client.connect(transport);
  await client.listTools(); // From here on, it checks results against the output schemas.
  return client;
}

const first = streamable();
await assert.rejects(connect(first), UnauthorizedError);
const page = await (await fetch(kept.authorize)).text();
await ask("grant", page.match(/id="code">(.*?)</)[1]);
const back = await fetch(page.match(/href="(.*?)"/)[1], { redirect: "manual" });
await first.finishAuth(new URL(back.headers.get("location")).searchParams.get("code"));

const transport = streamable();
const client = await connect(transport);
async function call(name, args) {
  let result = (await client.callTool({ name, arguments: args })).structuredContent;
  while (result.pending) {
    if (result.status === "awaiting_approval") await ask("approve", result.jobId);
    result = (await client.callTool({ name: "xhs_get_job", arguments: { job_id: result.jobId, wait: 45 } })).structuredContent;
  }
  assert.equal(result.success, true, JSON.stringify(result));
  return result;
}
const headers = () => ({ authorization: `Bearer ${kept.tokens.access_token}` });
const post = (path, body) => fetch(base + path, { method: "POST", headers: { ...headers(), "content-type": "application/json" }, body, duplex: "half" });
const upload = async (path) => (await (await post("/files", createReadStream(path))).json()).source;

// Each call that meets the expired token refreshes by itself, all with the same refresh token.
for (let round = 0; round < 2; round++) {
  const { refresh_token } = kept.tokens;
  issued.length = 0;
  await ask("expire");
  await Promise.all(Array.from({ length: 10 }, () => call("xhs_get_job", {})));
  assert.notEqual(kept.tokens.refresh_token, refresh_token);
  assert.ok(issued.length > 1, "the client refreshed only once, so this shows nothing");
  for (const { access_token } of issued) {
    assert.equal((await fetch(`${base}/openapi.json`, { headers: { authorization: `Bearer ${access_token}` } })).status, 200);
  }
}

const source = await upload(photo);
const session = transport.sessionId;
await ask("restart");
const cards = await call("xhs_render_cards", { markdown: `# 远程\n\n![我的照片](${source})`, previews: 0 });
for (const file of cards.files) {
  const bytes = Buffer.from(await (await fetch(file.url, { headers: headers() })).arrayBuffer());
  assert.equal(bytes.length, file.size);
  assert.equal((await client.readResource({ uri: file.uri })).contents[0].blob, bytes.toString("base64"));
}
await call("xhs_publish_content", { type: "image", title: "远程卡片", content: "正文", media_paths: cards.paths });
assert.equal(transport.sessionId, session);

await ask("measure");
await call("xhs_publish_content", { type: "video", title: "远程视频", content: "正文", media_paths: [await upload(video)] });
await ask("measure");

assert.equal((await post("/mcp", Buffer.alloc(65 << 20))).status, 413);
const legacy = await connect(new SSEClientTransport(new URL(`${base}/sse`), { authProvider }));
await Promise.all([legacy.close(), client.close()]);
console.log("done");
process.exit();
