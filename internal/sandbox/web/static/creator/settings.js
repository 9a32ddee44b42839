// The settings under the editor. Each draws its control and keeps its part of `chosen` current.
import { $, $$, append, config, html, sleep } from '../dom.js';
import { collection } from './collections.js';
import { place } from './place.js';
import { checkbox, modal, offered, onToggle, popover, setChecked, switchCard } from './widgets.js';

const minute = 60e3, hour = 60 * minute;
const goodsDelay = 150;

// drawSettings returns the live choices. scheduled is told when the schedule switch moves. kept are those of a note that is edited.
export function drawSettings(panel, scheduled, kept) {
  const chosen = { privacy: 0, goods: [], ...kept };
  for (const [name, draw] of Object.entries({ collection, original, declaration, place, goods, visibility, schedule })) {
    if (offered(name)) draw(panel, chosen, scheduled);
  }
  for (const label of ['允许合拍', '允许正文复制']) onToggle($('.d-switch', append(panel, switchCard(label))), () => {});
  return chosen;
}

function visibility(panel, chosen) {
  const options = { 公开可见: 0, 仅自己可见: 1, 仅互关好友可见: 4 };
  const select = $('.d-select-content', append(panel, html`<div class="permission-card-wrapper"><div class="d-select-wrapper">
    <div class="d-select-content"><div class="d-select-description">${Object.keys(options).find(label => options[label] === chosen.privacy)}</div></div></div></div>`));
  select.onclick = () => {
    const [menu, close] = popover(select, html`<div class="d-options-wrapper">${Object.keys(options).map(label => html`<div class="custom-option">${label}</div>`)}</div>`);
    for (const option of $$('.custom-option', menu)) {
      option.onclick = () => {
        chosen.privacy = options[option.textContent];
        select.firstElementChild.textContent = option.textContent;
        close();
      };
    }
  };
}

function declaration(panel, chosen) {
  const select = $('.d-select-content', append(panel, html`<div class="d-select-wrapper" lass="declaration-wrapper">
    <div class="d-select-content"><div class="d-select-placeholder">添加内容类型声明</div></div></div>`));
  const option = (origin, label) => html`<div class="d-option" data-origin="${origin}">${label}</div>`;
  const choose = (origin, label) => {
    chosen.declaration = origin;
    select.innerHTML = html`<div class="d-select-description">${label}</div>`;
  };
  if (chosen.declaration) choose(chosen.declaration, ['虚构演绎，仅供娱乐', '笔记含AI合成内容', '内容包含营销广告', '自主拍摄', '来源转载'][chosen.declaration - 1]);
  const askForSource = () => {
    const dialog = modal('', '来源转载', html`<input class="d-text" placeholder="请输入媒体名称"> <button class="primary">确认</button>`);
    $('button', dialog).onclick = () => {
      if (!$('input', dialog).value) return;
      choose(5, '来源转载');
      dialog.remove();
    };
  };
  select.onclick = () => {
    const [menu, close] = popover(select, html`<div class="d-options-wrapper">
      ${option(1, '虚构演绎，仅供娱乐')}${option(2, '笔记含AI合成内容')}${option(3, '内容包含营销广告')}
      <div class="d-option has-submenu">内容来源声明</div><div class="submenu" hidden>${option(4, '自主拍摄')}${option(5, '来源转载')}</div></div>`);
    $('.has-submenu', menu).onclick = () => $('.submenu', menu).hidden = false;
    for (const item of $$('[data-origin]', menu)) {
      item.onclick = () => {
        close();
        if (item.dataset.origin === '5') askForSource();
        else choose(Number(item.dataset.origin), item.textContent);
      };
    }
  };
}

// The switch reads as on while its dialog is open, though nothing is declared yet.
function original(panel, chosen) {
  const toggle = $('.d-switch', append(panel, html`<div class="original-wrapper">${switchCard('原创声明')}</div>`));
  setChecked(toggle, Boolean(chosen.original));
  onToggle(toggle, on => {
    chosen.original = false;
    if (!on) return;
    const terms = html`<span class="d-checkbox-label"> 我已阅读并同意 <span class="custom-link alink">《原创声明须知》</span> ，滥用将被驳回</span>`;
    const dialog = modal('creator-modal-style', '笔记完成原创声明后，将获得以下权益', html`<div class="originalContainer"><p>获得原创笔记标记</p>
      <div class="footer"><div class="footerLeft">${checkbox(terms)}</div>
      <button type="button" class="d-button custom-button bg-red primary disabled" disabled><span> 声明原创 </span></button></div></div>`,
    () => setChecked(toggle, false));
    const declare = $('button', dialog);
    $('.custom-link', dialog).onclick = event => event.stopPropagation();
    onToggle($('.d-checkbox', dialog), agreed => declare.disabled = declare.classList.toggle('disabled', !agreed));
    declare.onclick = () => {
      chosen.original = true;
      dialog.remove();
    };
  });
}

function goods(panel, chosen) {
  const row = append(panel, html`<div class="goods-row"><span class="goods-chosen">商品</span><button><span>添加商品</span></button></div>`);
  $('button', row).onclick = () => {
    const dialog = modal('multi-goods-selector-modal', '选择商品', html`<input class="d-text" placeholder="搜索商品ID 或 商品名称">
      <div class="goods-list"></div><div class="goods-selected-footer modal-footer"><button class="primary">保存</button> <button>取消</button></div>`);
    const input = $('input', dialog), area = $('.goods-list', dialog), ticked = new Set(chosen.goods);
    async function search() {
      area.innerHTML = html`<div class="goods-list-loading">加载中</div>`;
      const list = append(area, html`<div class="goods-list-normal"></div>`), text = input.value.trim();
      await sleep(goodsDelay);
      if (!list.isConnected) return;
      list.previousElementSibling.remove();
      for (const item of config.Goods.filter(({ id, name }) => id === text || name.includes(text))) {
        const box = $('.d-checkbox', append(list, html`<div class="good-card-container">${checkbox()}
          <div><div class="good-name">${item.name}</div><div class="hint">商品ID：${item.id}</div></div></div>`));
        setChecked(box, ticked.has(item));
        onToggle(box, on => on ? ticked.add(item) : ticked.delete(item));
      }
    }
    input.onkeydown = event => {
      if (event.key === 'Enter') search();
    };
    $('.primary', dialog).onclick = () => {
      chosen.goods = [...ticked];
      $('.goods-chosen', row).textContent = chosen.goods.map(item => item.name).join('、') || '商品';
      dialog.remove();
    };
    $('.primary + button', dialog).onclick = () => dialog.remove();
    search();
  };
}

// Whatever its hint says, the field is read in the browser's own zone. A time
// that is malformed or too early silently becomes the default. One that is too late is left to the server.
function schedule(panel, chosen, scheduled) {
  const wrapper = append(panel, html`<div class="post-time-wrapper"><div class="post-time-switch-container">${switchCard('定时发布')}</div></div>`);
  const format = ms => new Date(ms - new Date(ms).getTimezoneOffset() * minute).toISOString().slice(0, 16).replace('T', ' ');
  const toggle = $('.d-switch', wrapper);
  const turn = (on, due) => {
    scheduled(on);
    chosen.postTime = undefined;
    if (!on) return $('.date-picker-container', wrapper).remove();
    const input = $('input', append(wrapper, html`<div class="date-picker-container"><div class="d-datepicker">
      <div class="d-datepicker-input-filter show"><input class="d-text"> <span class="hint">定时发布采用北京时间</span></div></div></div>`));
    const commit = () => {
      const earliest = Math.floor((Date.now() + hour) / minute) * minute;
      const typed = /^\d{4}-\d\d-\d\d \d\d:\d\d$/.test(input.value) && Date.parse(input.value.replace(' ', 'T'));
      chosen.postTime = typed >= earliest ? typed : earliest;
      input.value = format(chosen.postTime);
    };
    input.onchange = commit;
    input.onkeydown = event => {
      if (event.key === 'Enter') commit();
    };
    if (due) input.value = format(chosen.postTime = due);
    else commit();
  };
  onToggle(toggle, turn);
  if (!chosen.postTime) return;
  setChecked(toggle, true);
  turn(true, chosen.postTime);
}
