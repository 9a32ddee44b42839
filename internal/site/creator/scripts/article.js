// Reads the article editor: its text with a mark for each picture, and how its last block looks.
({ editor, pictureMark }) => {
  const root = find(editor);
  if (!root) return {};
  // ProseMirror puts an image with no source after an inline node.
  const isPicture = (node) => node.localName === "img" && node.getAttribute("src");
  const read = (node) => (isPicture(node) ? pictureMark : (node.data ?? [...node.childNodes].map(read).join("")));
  const last = root.lastElementChild;
  return {
    text: read(root),
    headings: root.querySelectorAll("h1, h2, h3").length,
    blocks: root.children.length,
    endsEmpty: !last || (last.localName === "p" && read(last).trim() === ""),
  };
}
