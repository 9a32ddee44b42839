// What every signed-in creator page has. The login is checked only after the page has loaded.
import { $, config, send, sleep, toast } from '../dom.js';
import '../quirks.js';

const redirectDelay = 200;

export const main = $('main');
export const say = text => toast(text, 'd-new-toast');
export const apiHost = `https://${config.Hosts.api}`;

// call sends a request, and treats any 401 as a lost login.
export async function call(url, body, method) {
  const response = await send(url, body, method);
  if (response.status === 401) {
    await sleep(redirectDelay);
    const lastUrl = encodeURIComponent(encodeURIComponent(location.pathname + location.search));
    location.assign(`/login?source=official&redirectReason=401&lastUrl=${lastUrl}`);
  }
  return response;
}

export const shopRights = `https://ark.${config.Hosts.domain}/api/edith/bridge/trade_note/permission`;

call('/api/galaxy/user/info').then(response => $('.account-name').textContent = response.data?.userName ?? '');
