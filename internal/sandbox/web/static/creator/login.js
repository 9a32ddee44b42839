// The login card shows even when single sign-on is about to succeed.
import { $, append, config, html, send, sleep, wait } from '../dom.js';

const pollInterval = 400;
const card = append($('main'), html`<div class="notice login-box-container"><h1>短信登录</h1>
  <p>沙盒只支持从主站登录。登录即同意《用户协议》。</p></div>`);
let agreed = false, code = '';

const steps = {
  qr: () => card.innerHTML = html`<h1>APP扫一扫登录</h1><img width="160" height="160" src="data:image/png;base64,">`,
  sms() {
    card.innerHTML = html`<h1>短信登录</h1><p><input placeholder="手机号"> <input class="code" placeholder="验证码"></p><button>登 录</button>`;
    $('button', card).onclick = () => code = $('.code', card).value;
  },
  terms() {
    const dialog = append(document.body, html`<div class="backdrop"><div class="d-modal dialog">
      <h3>创作服务协议</h3><p>请阅读并同意示例条款。</p><button class="primary">同意并继续</button></div></div>`);
    $('button', dialog).onclick = () => {
      navigator.sendBeacon('/_sandbox/press/dialog');
      agreed = true;
    };
  },
};

if (config.Next) {
  await wait(config.SignInDelay);
  for (let shown; ; await sleep(pollInterval)) {
    const response = await send('/api/cas/customer/web/service-ticket', { agreed, code });
    const step = response.data?.sandbox_asks;
    if (!step) {
      if (response.success) location.replace(location.origin + config.Next);
      break;
    }
    if (!shown) steps[shown = step]();
  }
}
