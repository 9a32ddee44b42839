// The body editor: a contenteditable kept in TipTap's markup, or a real TipTap
// from config.EditorScript. Everything else reads it through the DOM alone.
import { $, $$, append, config, element, html } from '../dom.js';

const placeholder = '输入正文描述，真诚有价值的分享予人温暖';
const clearedAtOnce = 250, neverCleared = 12;
const trailingBreak = html`<br class="ProseMirror-trailingBreak">`;

export function mountEditor(container) {
  if (config.EditorScript) {
    document.body.append(Object.assign(document.createElement('script'), { text: config.EditorScript }));
    return;
  }
  const editor = append(container, html`<div contenteditable="true" role="textbox" translate="no" class="tiptap ProseMirror" tabindex="0"></div>`);
  document.execCommand('defaultParagraphSeparator', false, 'p');
  editor.oninput = () => tidy(editor);
  editor.onfocus = editor.onblur = event => editor.classList.toggle('ProseMirror-focused', event.type === 'focus');
  editor.onkeydown = event => {
    if (['Backspace', 'Delete'].includes(event.key) && !getSelection().isCollapsed) {
      event.preventDefault();
      return deleteBadly(editor);
    }
    if (event.key !== 'Enter' || !event.shiftKey) return;
    event.preventDefault();
    const lineBreak = document.createElement('br');
    insertAtCaret(lineBreak);
    if (!lineBreak.nextSibling) lineBreak.after(element(trailingBreak));
    getSelection().collapse(lineBreak.parentNode, [...lineBreak.parentNode.childNodes].indexOf(lineBreak) + 1);
  };
  tidy(editor);
}

function tidy(editor) {
  if (!editor.textContent && !$('p', editor)) {
    editor.innerHTML = html`<p>${trailingBreak}</p>`;
    if (document.activeElement === editor) getSelection().collapse(editor.firstChild, 0);
  }
  const empty = !editor.textContent && editor.children.length === 1;
  for (const p of $$('p', editor)) {
    if (empty) p.dataset.placeholder = placeholder;
    else delete p.dataset.placeholder;
    if (p.lastChild?.nodeName === 'BR') p.lastChild.className = 'ProseMirror-trailingBreak';
  }
}

function insertAtCaret(...nodes) {
  const range = getSelection().getRangeAt(0), fragment = new DocumentFragment();
  fragment.append(...nodes);
  range.deleteContents();
  range.insertNode(fragment);
  nodes[0].parentNode.normalize();
}

export const topicMarkup = ({ id, name, link = '' }) =>
  html`<a class="tiptap-topic" data-topic="${JSON.stringify({ id, link, name, type: 'topic' })}" contenteditable="false">#${name}<span class="content-hide">[话题]#</span></a>`;

export const mentionMarkup = (userId, nickname) =>
  html`<a class="tiptap-at" data-user="${JSON.stringify({ userId, nickname })}" contenteditable="false">@${nickname}</a>`;

// typedAtCaret returns the word that is being typed, if it starts with the sign.
export function typedAtCaret(container, sign) {
  const { anchorNode: node, anchorOffset, isCollapsed } = getSelection();
  if (!isCollapsed || !(node instanceof Text) || !container.contains(node) || node.parentElement.closest('a')) return '';
  return node.data.slice(0, anchorOffset).match(`${sign}[^\\s${sign}]+$`)?.[0] ?? '';
}

// loadText puts a note's body in the editor. The tab that represents a blank line is dropped.
export function loadText(container, desc, topics = [], mentions = []) {
  const editor = $('.tiptap', container), unplaced = [...mentions];
  const piece = text => {
    const topic = topics.find(({ name }) => text === `#${name}[话题]#`);
    if (topic) return topicMarkup(topic);
    const i = unplaced.findIndex(({ nickname }) => text.includes(`@${nickname}`));
    if (i < 0) return text;
    const [{ user_id, nickname }] = unplaced.splice(i, 1), at = text.indexOf(`@${nickname}`);
    return [piece(text.slice(0, at)), mentionMarkup(user_id, nickname), piece(text.slice(at + 1 + nickname.length))];
  };
  const paragraphs = desc.split('\n').map(line => line.trim() ? html`<p>${line.split(/(#[^#\s]+\[话题\]#)/).map(piece)}</p>` : html`<p></p>`);
  if (editor.editor) return editor.editor.commands.setContent(paragraphs.join(''));
  editor.innerHTML = paragraphs.join('').replaceAll('<p></p>', `<p>${trailingBreak}</p>`);
  tidy(editor);
}

// Deleting a selection leaves its topics, and the start of its text.
function deleteBadly(editor) {
  const texts = $$('p', editor).flatMap(p => [...p.childNodes]).filter(node => node instanceof Text).reverse();
  let left = Math.max(0, Math.min(clearedAtOnce, texts.reduce((sum, node) => sum + node.length, 0) - neverCleared));
  for (const node of texts) {
    const count = Math.min(left, node.length);
    node.deleteData(node.length - count, count);
    left -= count;
  }
  editor.normalize();
  for (const p of $$('p:empty', editor)) p.append(element(trailingBreak));
  getSelection().collapse(editor.firstChild, 0);
  tidy(editor);
}

// insertNode replaces the typed characters before the caret with a topic or a mention.
export function insertNode(container, typed, markup) {
  const tiptap = $('.tiptap', container).editor;
  if (tiptap) {
    const to = tiptap.state.selection.from;
    tiptap.commands.insertContentAt({ from: to - typed.length, to }, `${markup}&nbsp;`);
    return;
  }
  const selection = getSelection(), { anchorNode, anchorOffset } = selection, node = element(markup);
  selection.setBaseAndExtent(anchorNode, anchorOffset - typed.length, anchorNode, anchorOffset);
  insertAtCaret(node, '\u00a0');
  selection.collapse(node.nextSibling, 1);
}

// readEditor returns the body as it is sent, its topics and mentions, and the length that the counter shows.
export function readEditor(container) {
  const topics = $$('a.tiptap-topic', container).map(node => JSON.parse(node.dataset.topic));
  const text = node => {
    if (node.nodeName === 'BR') return node.matches('.ProseMirror-trailingBreak') ? '' : '\n';
    if (node.matches?.('a.tiptap-topic')) return `#${JSON.parse(node.dataset.topic).name}[话题]#`;
    return node.data ?? [...node.childNodes].map(text).join('');
  };
  const lines = [...$('.tiptap', container)?.childNodes ?? []].map(p => text(p).replaceAll('\u00a0', ' '));
  return {
    desc: lines.some(Boolean) ? lines.map(line => line || '\t').join('\n') : '',
    length: lines.join('\n').length - topics.length * '[话题]#'.length,
    topics,
    mentions: $$('a.tiptap-at', container).map(node => JSON.parse(node.dataset.user)),
  };
}
