// What the pages with figures share.
import { append, html } from '../dom.js';
import { call, main, say } from './shell.js';

// read returns the data of an analytics response, or says why there is none.
export async function read(path) {
  const response = await call(`/api/galaxy/${path}`);
  if (!response.success) say(response.msg);
  return response.data ?? {};
}

export async function checkAccess() {
  const { tip_msg } = await read('creator/datacenter/permission/query');
  if (tip_msg) append(main, html`<div class="notice">${tip_msg}</div>`);
}

export function drawShares(heading, shares) {
  if (shares) append(main, html`<div class="panel">${heading} ${shares.map(share => html`<span>${share.title} ${share.value_with_double}% </span>`)}</div>`);
}

export async function drawOverview() {
  const { seven } = await read('v2/creator/datacenter/account/base');
  if (seven) append(main, html`<div class="panel">近7日 曝光数 ${seven.impl_count} · 观看数 ${seven.view_count} · 净涨粉 ${seven.net_rise_fans_count}</div>`);
}
