// The place of a note: a select that is typed into.
import { $, $$, append, html, sleep } from '../dom.js';
import { apiHost, call } from './shell.js';
import { popover } from './widgets.js';

const searchDelay = 200;

export function place(panel, chosen) {
  const select = $('.address-card-select', append(panel, html`<div class="address-card-wrapper"><div class="address-card-select d-select-content">
    <div></div><input class="d-text" hidden></div></div>`));
  const input = $('input', select);
  let turn = 0, rows = [], close;

  function rest() {
    Object.assign(select.firstElementChild, chosen.place
      ? { className: 'd-select-description', textContent: chosen.place.name }
      : { className: 'd-select-placeholder', textContent: '添加地点' });
    Object.assign(input, { hidden: true, value: '' });
  }

  function list() {
    close?.();
    let menu;
    [menu, close] = popover(select, html`<div class="place-options">${rows.map(row => html`<div class="option-item">
      <div class="option-name">${row.name}</div><div class="option-subname hint">${row.full_address}</div></div>`)}</div>`);
    $$('.option-item', menu).forEach((item, i) => item.onclick = () => {
      const { name, full_address: subname, poi_id, poi_type } = rows[i];
      chosen.place = { name, subname, poi_id, poi_type };
      close();
      rest();
    });
  }

  select.onclick = () => {
    input.hidden = false;
    input.focus();
  };
  // Rows that have nothing to do with the text show until its search is answered.
  input.oninput = async () => {
    const mine = ++turn, keyword = input.value;
    if (!rows.length) rows = [{ name: keyword, full_address: '上次的位置', poi_id: 'stale', poi_type: 12 }];
    list();
    await sleep(searchDelay);
    if (mine !== turn) return;
    const response = await call(`${apiHost}/web_api/sns/v1/local/poi/creator/search`, { keyword, page: 1, size: 50, source: 'WEB' });
    if (mine !== turn || input.hidden || !response.success) return;
    rows = response.data.poi_list;
    list();
  };
  rest();
}
