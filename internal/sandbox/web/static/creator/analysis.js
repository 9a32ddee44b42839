import { $$, append, config, element, html, oneAtATime } from '../dom.js';
import { checkAccess, read } from './figures.js';
import { main } from './shell.js';

const pageSize = 10;
const columns = { title: '笔记', imp_count: '曝光', read_count: '观看', like_count: '点赞', comment_count: '评论', fav_count: '收藏' };
// The table opens on the last thirty days, by Beijing time.
const day = 24 * 3600e3, offset = 8 * 3600e3, tomorrow = Math.floor((Date.now() + offset) / day + 1) * day - offset;
const postedWithin = `post_begin_time=${tomorrow - 30 * day}&post_end_time=${tomorrow - 1000}`;
const panel = append(main, html`<div class="panel"></div>`);

// Each page replaces the one before.
const open = oneAtATime(async page => {
  const { note_infos, total } = await read(`creator/datacenter/note/analyze/list?${postedWithin}&type=0&page_size=${pageSize}&page_num=${page}`);
  if (!note_infos) return;
  panel.replaceChildren(element(html`<table><tr>${Object.values(columns).map(label => html`<th>${label}</th>`)}</tr>
    ${note_infos.map(note => html`<tr>${Object.keys(columns).map(key => html`<td>${note[key] ?? '-'}</td>`)}</tr>`)}</table>`));
  if (config.Pager === 'next') append(panel, html`<button>下一页</button>`).onclick = () => page * pageSize < total && open(page + 1);
  if (config.Pager) return;
  // The text of each of the site's page buttons has its number twice.
  const numbers = Array.from({ length: Math.ceil(total / pageSize) }, (_, i) => i + 1);
  append(panel, html`<div class="d-pagination">${numbers.map(n => html`<div class="d-pagination-page d-clickable"><span>${n}</span><span>${n}</span></div>`)}</div>`);
  $$('.d-pagination-page').forEach((button, i) => button.onclick = () => i + 1 !== page && open(i + 1));
});

checkAccess();
open(1);
