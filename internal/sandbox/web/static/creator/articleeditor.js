// The editor of a long article: a contenteditable in TipTap's markup, or a real TipTap from config.ArticleScript.
import { $, $$, append, config, element, html } from '../dom.js';
import { imageTypes, onFiles, upload } from './media.js';
import { say } from './shell.js';

const emptyParagraph = () => element(html`<p><br class="ProseMirror-trailingBreak"></p>`);

export function mountArticleEditor(toolbar, container) {
  // The buttons have no labels. The file input is made at the click, and is never in the page.
  for (const tool of ['undo', 'redo', 'h1', 'h2', 'ol', 'ul', 'quote', 'mark', 'picture', 'emoji']) {
    const button = append(toolbar, html`<button class="menu-item"></button>`);
    button.onmousedown = event => event.preventDefault();
    if (tool === 'undo') button.onclick = () => $('.tiptap', container).replaceChildren(emptyParagraph());
    if (tool === 'picture') button.onclick = () => choosePicture($('.tiptap', container));
  }
  if (config.ArticleScript) return document.body.append(Object.assign(document.createElement('script'), { text: config.ArticleScript }));

  const editor = append(container, html`<div contenteditable="true" class="tiptap ProseMirror" data-placeholder="粘贴到这里或输入文字"></div>`);
  document.execCommand('defaultParagraphSeparator', false, 'p');
  editor.append(emptyParagraph());
  editor.onpaste = event => {
    event.preventDefault();
    const pasted = new DOMParser().parseFromString(event.clipboardData.getData('text/html'), 'text/html');
    const blocks = [...pasted.body.children].map(keep).filter(Boolean);
    insertBlocks(editor, config.LoseParagraph ? blocks.toSpliced(1, 1) : blocks);
  };
}

// keep returns what the editor keeps of a pasted block. Tables, pictures and inline formatting are lost.
function keep(block) {
  const lines = node => [...node.childNodes].map(child => child.nodeName === 'BR' ? html`<br>` : child.textContent);
  const paragraphs = node => (node.querySelector('p') ? $$('p', node) : [node]).map(p => html`<p>${lines(p)}</p>`);
  const items = () => $$('li', block).map(item => html`<li>${paragraphs(item)}</li>`);
  switch (block.localName) {
    case 'table': case 'img': return null;
    case 'h1': return element(html`<h1>${lines(block)}</h1>`);
    case 'h2': return element(html`<h2>${lines(block)}</h2>`);
    case 'ul': return element(html`<ul>${items()}</ul>`);
    case 'ol': return element(html`<ol>${items()}</ol>`);
    case 'blockquote': return element(html`<blockquote>${paragraphs(block)}</blockquote>`);
    default: return element(html`<p>${lines(block)}</p>`);
  }
}

// insertBlocks puts blocks after the one that has the caret, or in its place if it is empty.
function insertBlocks(editor, blocks) {
  const current = [...editor.children].find(block => block.contains(getSelection().anchorNode)) ?? editor.lastElementChild;
  current.after(...blocks);
  if (!current.textContent && current.localName !== 'img') current.remove();
  if (editor.lastElementChild.localName === 'img') editor.append(emptyParagraph());
}

function choosePicture(editor) {
  const input = element(html`<input type="file" accept="${imageTypes}">`);
  onFiles(input, async ([file]) => {
    const id = await upload(file, 'image');
    if (!id) return say('图片上传失败');
    const src = `https://sns-na-i2.xhscdn.com/${id}`;
    if (editor.editor) editor.editor.chain().focus().insertContent({ type: 'image', attrs: { src } }).run();
    else insertBlocks(editor, [element(html`<img height="120" src="${src}">`)]);
  });
  input.click();
}

export function readArticle(container) {
  return $$(':is(h1, h2, p, img[src])', $('.tiptap', container)).map(node => node.localName === 'img'
    ? { tag: 'img', fileId: new URL(node.src).pathname.slice(1) }
    : { tag: (node.closest('ul, ol, blockquote') ?? node).localName, text: node.innerText.trim() }).filter(block => block.text !== '');
}
