// The list of users that opens while an @name is being typed.
import { $$, config, html, sleep } from '../dom.js';
import { insertNode, mentionMarkup, typedAtCaret } from './editor.js';
import { apiHost, call } from './shell.js';
import { floating } from './widgets.js';

export function wireMentions(container) {
  let typed = '', turn = 0, popup;

  async function update() {
    if (typed === typedAtCaret(container, '@')) return;
    typed = typedAtCaret(container, '@');
    const mine = ++turn, keyword = typed.slice(1);
    popup?.close();
    if (!keyword) return;
    await sleep(config.TopicDelay / 1e6);
    if (mine !== turn) return;
    const response = await call(`${apiHost}/web_api/sns/v1/search/user_info`, { keyword, search_id: '', page: { page_size: 20, page: 1 } });
    const users = response.data?.user_info_dtos?.map(found => found.user_base_dto) ?? [];
    if (mine === turn && users.length) open(config.WrongMention ? users.map(user => ({ ...user, user_id: user.red_id })) : users);
  }

  function open(users) {
    const rows = () => users.map((user, i) => html`<div class="item ${i === 0 && 'is-selected'}">
      <img width="24" height="24" src="${user.image}">${user.user_nickname}<img class="verify-icon" width="12" height="12"></div>`);
    const [node, close] = floating(getSelection().getRangeAt(0).getBoundingClientRect(), html`<div class="tippy-box" role="tooltip">
      <div id="creator-editor-at-container" class="items">${rows()}</div></div>`);
    const choose = user => {
      close();
      insertNode(container, typed, mentionMarkup(user.user_id, user.user_nickname));
    };
    popup = { node, close, chooseFirst: () => choose(users[0]) };
    node.onmousedown = event => event.preventDefault(); // keeps the caret in the editor
    node.onmousemove = () => node.firstElementChild.innerHTML = html`${rows()}`;
    node.onclick = event => choose(users[$$('.item', node).indexOf(event.target.closest('.item'))]);
  }

  container.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || !popup?.node.isConnected) return;
    popup.chooseFirst();
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
  document.addEventListener('selectionchange', update);
  new MutationObserver(update).observe(container, { subtree: true, childList: true, characterData: true });
}
