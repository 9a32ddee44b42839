// What every view shares: messaging with its host, and building elements.
// A view only listens. It calls no tool and opens no link.
const root = document.documentElement;
const main = document.querySelector("main");

// The page defines translations, by language and id.
const translate = (id) => translations[root.lang.split("-")[0]]?.[id] ?? id;

// say fills in a message. Its id may use %s, and its translations also %[2]s.
function say(id, ...args) {
  let next = 0;
  return translate(id).replace(/%(?:\[(\d)\])?s/g, (_, position) => args[position ? position - 1 : next++]);
}

// element takes "tag.class". A string among the children becomes text, never markup.
function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const picture = (kind, { mimeType, data }, alt) => Object.assign(element(kind), { src: `data:${mimeType};base64,${data}`, alt });

// read prefers the text, since some hosts withhold structuredContent.
function read({ content, structuredContent }) {
  const text = content?.find((item) => item.type === "text")?.text;
  try {
    return JSON.parse(text);
  } catch {
    return structuredContent ?? { success: false, message: text };
  }
}

// show calls draw(result, pictures) for a successful result, and again when the result or the host's theme changes.
function show(draw) {
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  let answer;
  let cancelled = false;

  function parts() {
    if (!answer) return [element("p.quiet", cancelled ? say("Cancelled.") : say("Working…"))];
    const result = read(answer);
    const pictures = (answer.content ?? []).filter((item) => item.type === "image");
    return [
      result.sandbox && element("p.quiet", say("Sandbox: nothing here is real.")),
      result.success ? draw(result, pictures) : [element("p.alert", result.message), element("p", result.next)],
      (result.warnings ?? []).map((warning) => element("p.quiet", warning)),
    ];
  }

  function adopt({ locale, theme } = {}) {
    if (locale) root.lang = locale.toLowerCase();
    if (theme) root.dataset.theme = theme;
  }

  function begin({ hostContext }) {
    adopt(hostContext);
    send({ method: "ui/notifications/initialized", params: {} });
    const measure = () => send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(main.getBoundingClientRect().height) } });
    new ResizeObserver(measure).observe(main);
  }

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params, result } = data;
    if (method === "ui/notifications/tool-result") answer = params;
    else if (method === "ui/notifications/tool-cancelled") cancelled = true;
    else if (method === "ui/notifications/host-context-changed") adopt(params);
    else if (method === "ping" || method === "ui/resource-teardown") return send({ id, result: {} });
    else if (method && id !== undefined) return send({ id, error: { code: -32601, message: "Method not found" } });
    else if (id === 1 && result) begin(result);
    else return;
    main.replaceChildren(...parts().flat().filter(Boolean));
  });

  adopt({ locale: navigator.language });
  send({ id: 1, method: "ui/initialize", params: { protocolVersion: "2026-01-26", appInfo: { name: "xhs-mcp", version: "1" }, appCapabilities: {} } });
}
