// The collection picker. Its list is loaded with the form, and grows as it is scrolled.
import { $, append, config, html, oneAtATime, whenNearEnd } from '../dom.js';
import { apiHost, call, say } from './shell.js';
import { modal, popover } from './widgets.js';

const api = `${apiHost}/api/sns/v1/note/collection/pc`;
const noteType = 2, articleType = 3;

export function collection(panel, chosen) {
  const row = append(panel, html`<div class="collection-plugin-wrapper">
    <div class="collection-plugin-content-title">${chosen.isArticle ? '加入长文合集' : '加入合集'}</div><div></div></div>`);
  const loaded = [];
  let cursor = '', hasMore = true, drawRows = () => {};

  const loadMore = oneAtATime(async () => {
    if (!hasMore) return;
    const { data } = await call(`${api}/list_v2`, { cursor, need_type_list: [chosen.isArticle ? articleType : noteType], target_uid: '' });
    if (!data?.collection_info_list) return;
    loaded.push(...data.collection_info_list);
    cursor = data.cursor;
    hasMore = Boolean(cursor);
    drawRows();
  });

  function choose(id, name) {
    chosen.collection = id;
    row.lastElementChild.remove();
    if (!id) return append(row, html`<div class="collection-plugin-button">选择合集</div>`).onclick = open;
    const label = append(row, html`<div class="collection-plugin-choose">${name}<span class="close-icon"></span></div>`);
    $('.close-icon', label).onclick = () => choose();
  }

  function open() {
    const [menu, close] = popover(row.lastElementChild, html`<div class="collection-plugin-popover">
      <div class="collection-plugin-popover-content"></div>${!chosen.isArticle && html`<div class="popover-footer hint">创建合集</div>`}</div>`);
    const list = $('.collection-plugin-popover-content', menu);
    drawRows = () => {
      for (const { id, name } of loaded.slice(list.children.length)) {
        append(list, html`<div class="item">${name}</div>`).onclick = () => {
          close();
          choose(id, name);
        };
      }
    };
    drawRows();
    whenNearEnd(list, loadMore);
    $('.popover-footer', menu)?.addEventListener('click', () => {
      close();
      askForName();
    });
  }

  function askForName() {
    const dialog = modal('', '创建合集', html`<p><input class="d-text" maxlength="20" placeholder="好的合集名称能吸引更多用户"></p>
      <p><textarea maxlength="50" placeholder="简单介绍你的合集"></textarea></p>
      <div class="modal-footer"><button>取消</button> <button class="primary">创建并加入</button></div>`);
    $('button', dialog).onclick = () => dialog.remove();
    // A second click sends a second request, so that one cannot go unnoticed.
    $('.primary', dialog).onclick = async () => {
      const name = $('input', dialog).value + (config.WrongCollection ? '（二）' : '');
      const response = await call(`${api}/create`, { name, desc: $('textarea', dialog).value, type: noteType, image: {} });
      if (!response.success) return say(response.msg);
      dialog.remove();
      choose(response.data.collection_id, name);
    };
  }

  choose(chosen.collection, chosen.collectionName);
  loadMore();
}
