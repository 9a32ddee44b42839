// The suggestions that open while a #name is being typed.
import { $$, config, html, sleep } from '../dom.js';
import { insertNode, topicMarkup, typedAtCaret } from './editor.js';
import { apiHost, call } from './shell.js';
import { floating } from './widgets.js';

export function wireTopics(container) {
  let typed = '', turn = 0, popup;

  async function update() {
    if (typed === typedAtCaret(container, '#')) return;
    typed = typedAtCaret(container, '#');
    const mine = ++turn, name = typed.slice(1);
    popup?.close();
    if (!name) return;
    if (config.StaleTopics && popup) open(popup.rows, true);
    await sleep(config.TopicDelay / 1e6);
    if (mine !== turn) return;
    const response = await call(`${apiHost}/web_api/sns/v1/search/topic`, {
      keyword: name, suggest_topic_request: { title: '', desc: typed }, page: { page_size: 20, page: 1 },
    });
    if (mine !== turn) return;
    const rows = response.data?.topic_info_dtos ?? [];
    if (response.success && !config.NoExactTopic && !rows.some(row => row.name === name)) rows.splice(1, 0, { name });
    if (!response.success && config.StaleTopics && popup) return;
    popup?.close();
    open(rows);
  }

  function open(rows, stale) {
    const [node, close] = floating(getSelection().getRangeAt(0).getBoundingClientRect(), html`<div class="tippy-box" role="tooltip">
      <div class="tippy-content"><div id="creator-editor-topic-container" class="items">${rows.map(row => html`<div class="item">
        <span class="name">#${row.name}</span><span class="num">${row.id ? `${(row.view_num / 1e4).toFixed(1)}万浏览` : '新建话题'}</span></div>`)}
      ${!rows.length && html`<div class="empty">无结果</div>`}</div></div></div>`);
    popup = { node, close, rows, stale };
    node.onmousedown = event => event.preventDefault(); // keeps the caret in the editor
    $$('.item', node).forEach((item, i) => item.onclick = () => choose(rows[i]));
    select(0);
  }

  function select(index) {
    popup.selected = (index + popup.rows.length) % popup.rows.length;
    $$('.item', popup.node).forEach((item, i) => item.classList.toggle('is-selected', i === popup.selected));
  }

  async function choose(row) {
    const mine = turn;
    popup.close();
    if (popup.stale) return;
    const topic = row.id ? row : (await call(`${apiHost}/web_api/sns/capa/postgw/topic/batch_customized`, { topic_names: row.name })).data?.topic_infos?.[0];
    if (topic && mine === turn) insertNode(container, typed, topicMarkup(topic));
  }

  container.addEventListener('keydown', event => {
    update();
    if (!popup?.node.isConnected || !popup.rows.length) return;
    if (event.key === 'Enter') choose(popup.rows[popup.selected]);
    else if (event.key === 'ArrowDown') select(popup.selected + 1);
    else if (event.key === 'ArrowUp') select(popup.selected - 1);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
  document.addEventListener('selectionchange', update);
  new MutationObserver(update).observe(container, { subtree: true, childList: true, characterData: true });
}
