// The list of users in the comment box. Only a press of the @ key opens it; inserted text does not.
import { $, $$, append, config, element, html } from '../dom.js';
import { get } from './api.js';

export function wireMentions(editor) {
  let isOpen = false, turn = 0;

  function close() {
    isOpen = false;
    turn++;
    $('#mentionList')?.remove();
  }

  function typedAtCaret() {
    const { anchorNode, anchorOffset } = getSelection();
    return anchorNode.data?.slice(0, anchorOffset).match(/@[^\s@]*$/)?.[0];
  }

  async function update() {
    const typed = isOpen && typedAtCaret(), mine = ++turn;
    if (!typed) return close();
    const keyword = typed.slice(1), path = '/v1/intimacy/intimacy_list';
    const data = await (keyword ? get(`${path}/search`, { keyword, page: 1, rows: 30 }) : get(path));
    if (mine === turn) draw(data?.items ?? []);
  }

  function draw(users) {
    $('#mentionList')?.remove();
    const list = append(document.body, html`<div id="mentionList"><ul class="mention-container-new">
      ${users.map((user, i) => html`<li data-index="${i}"><img width="20" height="20" src="${user.images}"><span class="name">${user.nickname}</span></li>`)}</ul></div>`);
    list.onmousedown = event => event.preventDefault(); // keeps the caret in the box
    $$('li', list).forEach((row, i) => row.onclick = () => choose(users[config.WrongMention ? 0 : i]));
  }

  function choose({ userid, nickname }) {
    const selection = getSelection(), { anchorNode, anchorOffset } = selection;
    const node = element(html`<a contenteditable="false" data-set="${JSON.stringify({ user_id: userid, nickname })}">@${nickname}</a>`);
    selection.setBaseAndExtent(anchorNode, anchorOffset - typedAtCaret().length, anchorNode, anchorOffset);
    selection.deleteFromDocument();
    selection.getRangeAt(0).insertNode(node);
    node.after('\u00a0');
    selection.collapse(node.nextSibling, 1);
    close();
  }

  editor.addEventListener('keydown', event => isOpen ||= event.key === '@');
  editor.addEventListener('input', update);
}

// readComment returns the box's text as it is sent, with a space on each side of a mention, and the users that it mentions.
export function readComment(editor) {
  const nodes = $$('a[data-set]', editor);
  const content = nodes.reduce((text, node) => text.replace(node.textContent, ` ${node.textContent} `), editor.innerText.trim());
  return { content: content.replaceAll('\u00a0', ' '), at_users: nodes.map(node => JSON.parse(node.dataset.set)) };
}
