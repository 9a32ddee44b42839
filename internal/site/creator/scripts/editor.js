// Reads the body editor paragraph by paragraph. Its topics are set apart; its mentions are listed, and stay in the text too.
({ editor, topic, mention }) => {
  const root = find(editor);
  const topics = [], mentions = [];
  const parse = (json) => {
    try {
      return JSON.parse(json) ?? {};
    } catch {
      return {};
    }
  };
  const read = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.matches?.(topic.css)) {
      topics.push(parse(node.dataset.topic).name ?? node.firstChild?.textContent.replace(/^#/, ""));
      return "";
    }
    if (node.matches?.(mention.css)) {
      const { userId = "", nickname = squeeze(node.textContent).replace(/^@/, "") } = parse(node.dataset.user);
      mentions.push({ user: userId, nickname });
      return `@${nickname}`;
    }
    if (node.localName === "br") return node.nextSibling ? "\n" : "";
    return [...node.childNodes].map(read).join("");
  };
  return { lines: root ? [...root.childNodes].map(read) : [], topics, mentions };
}
