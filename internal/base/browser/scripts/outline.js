// The elements of the page, or of a shadow root, in document order. Scripts and addresses stay out, since they hold tokens.
() => {
  const parts = [];
  const kept = ["id", "class", "role", "type", "placeholder", "aria-hidden", "disabled", "contenteditable",
    "accept", "multiple", "submit-disabled", "lass", "data-hp-kind"];
  // No script can tell whether an element has a closed root. Custom elements are the ones known to.
  const mayHideRoot = (element) => element.localName.includes("-") && !element.shadowRoot && element.getRootNode() === document;
  const locate = (element) => {
    const css = CSS.escape(element.localName);
    return { css, hidden: true, nth: [...document.querySelectorAll(css)].indexOf(element) + 1 };
  };
  const walkRoot = (root, depth) => {
    parts.push({ depth, tag: "shadow-root" });
    for (const child of root.children) walk(child, depth + 1);
  };
  const walk = (element, depth) => {
    if (parts.length >= 3000 || element.matches("script, style, link, noscript, svg *")) return;
    const text = squeeze([...element.childNodes].filter((n) => n.nodeType === Node.TEXT_NODE).map((n) => n.data).join(" "));
    parts.push({
      depth,
      tag: element.localName,
      attributes: kept.filter((name) => element.hasAttribute(name)).map((name) => ({ name, value: element.getAttribute(name).toWellFormed() })),
      text: text.toWellFormed(),
      typed: (element.matches("input, textarea") ? element.value : element.isContentEditable ? text : "").toWellFormed(),
      invisible: !seenByPerson(element),
      host: mayHideRoot(element) ? locate(element) : null,
    });
    if (element.shadowRoot) walkRoot(element.shadowRoot, depth + 1);
    for (const child of element.children) walk(child, depth + 1);
  };
  if (scope !== document) walkRoot(scope, 0);
  else if (document.body) walk(document.body, 0);
  return parts;
}
