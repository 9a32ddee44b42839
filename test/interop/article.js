// A real TipTap editor for the mock site's long articles, with the blocks that the site's editor is reported to keep.
import { Editor, Node } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";

const Image = Node.create({
  name: "image",
  group: "block",
  atom: true,
  addAttributes: () => ({ src: {} }),
  renderHTML: ({ HTMLAttributes }) => ["img", { ...HTMLAttributes, height: 120 }],
});

// Without a trailing node, a picture can be the last block, with nowhere to type after it.
const off = ["bold", "code", "codeBlock", "horizontalRule", "italic", "link", "strike", "trailingNode", "underline"];

new Editor({
  element: document.querySelector(".rich-editor-content"),
  extensions: [StarterKit.configure({ ...Object.fromEntries(off.map((name) => [name, false])), heading: { levels: [1, 2] } }), Image],
});
