import { config, send, toast } from '../dom.js';
import { showLogin } from './login.js';
import { camel, store } from './store.js';

export const imageFormats = ['jpg', 'webp', 'avif'];

// call returns a response's data, or shows the failure and returns null.
async function call(url, body) {
  const response = await send(url, body);
  if (response.success) return camel(response.data ?? {});
  if (response.status === 461 || response.status === 471) {
    location.assign('/website-login/captcha?' + new URLSearchParams({
      redirectPath: location.href, verifyUuid: crypto.randomUUID(), verifyType: 124, verifyBiz: response.status,
    }));
  } else if (response.code === -100 || response.code === -101) {
    Object.assign(store.user, { loggedIn: false, userInfo: { guest: true } });
    showLogin();
  } else {
    toast(response.msg);
  }
  return null;
}

export const get = (path, params) => call(`https://${config.Hosts.api}/api/sns/web${path}${params ? '?' + new URLSearchParams(params) : ''}`);
export const post = (path, body, host = config.Hosts.api) => call(`https://${host}/api/sns/web${path}`, body);
