// A real TipTap editor for the mock site's publish form, with topic and mention nodes like the site's.
import { Editor, Node } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";

const Topic = Node.create({
  name: "topic",
  group: "inline",
  inline: true,
  atom: true,
  addAttributes: () => ({ topic: { parseHTML: (element) => element.dataset.topic, rendered: false } }),
  parseHTML: () => [{ tag: "a.tiptap-topic" }],
  renderHTML: ({ node }) => [
    "a",
    { class: "tiptap-topic", "data-topic": node.attrs.topic, contenteditable: "false" },
    `#${JSON.parse(node.attrs.topic).name}`,
    ["span", { class: "content-hide" }, "[话题]#"],
  ],
});

const Mention = Node.create({
  name: "mention",
  group: "inline",
  inline: true,
  atom: true,
  addAttributes: () => ({ user: { parseHTML: (element) => element.dataset.user, rendered: false } }),
  parseHTML: () => [{ tag: "a.tiptap-at" }],
  renderHTML: ({ node }) => [
    "a",
    { class: "tiptap-at", "data-user": node.attrs.user, contenteditable: "false" },
    `@${JSON.parse(node.attrs.user).nickname}`,
  ],
});

// The note editor has paragraphs and nothing else.
const off = ["blockquote", "bold", "bulletList", "code", "codeBlock", "heading", "horizontalRule", "italic", "link", "listItem", "listKeymap", "orderedList", "strike", "underline"];

new Editor({
  element: document.querySelector(".tiptap-container"),
  extensions: [StarterKit.configure(Object.fromEntries(off.map((name) => [name, false]))), Topic, Mention],
});
