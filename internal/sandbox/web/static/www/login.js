// The login modal: the QR, and the checks that can follow it.
import { $, append, config, html, query, send, sleep } from '../dom.js';
import { store } from './store.js';

const pollInterval = 300;
const [scanned, confirmed, expired] = [1, 2, 3];
const api = `https://${config.Hosts.api}/api`;

export function showLogin() {
  if ($('.login-modal')) return;
  $('#global').dataset.logged = '0';
  const modal = append($('#app'), html`<div class="reds-modal reds-modal-open login-modal backdrop">
    <div class="login-container dialog">
      <div class="icon-btn-wrapper close-button">×</div>
      <div class="left">
        <div class="login-reason">${store.login.loginTips}</div>
        <div class="qrcode"><img class="qrcode-img"><div class="status" style="display: none;"></div></div>
        <div class="tip">沙盒二维码，无需用手机扫描</div>
      </div>
      <div class="right"><div class="title">手机号登录</div><div class="input-container"><form>
        <label class="phone"><input placeholder="输入手机号"></label>
        <label class="auth-code"><input placeholder="输入验证码"></label>
        <div class="err-msg"></div><button class="submit primary">登录</button>
      </form></div></div>
    </div></div>`);
  $('.close-button', modal).onclick = () => modal.remove();
  $('form', modal).onsubmit = event => {
    event.preventDefault();
    $('.err-msg', modal).textContent = '沙盒只支持扫码登录';
  };
  logIn(modal);
}

async function logIn(modal) {
  const overlay = $('.status', modal);
  const say = text => {
    overlay.textContent = text;
    overlay.style.display = text ? '' : 'none';
  };
  say('');
  overlay.onclick = null;
  const qr = (await send(`${api}/sns/web/v1/login/qrcode/create`, { qr_type: 1 })).data;
  if (qr?.qr_id) {
    $('.qrcode-img', modal).src = qr.sandbox_image;
    Object.assign(store.login.qrData, { backend: { qrId: qr.qr_id, code: qr.code }, image: qr.sandbox_image });
    let status = 0;
    while (modal.isConnected && status < confirmed) {
      await sleep(pollInterval);
      status = (await send(`${api}/qrcode/userinfo`, { qrId: qr.qr_id, code: qr.code })).data?.codeStatus ?? status;
      if (status === scanned) say('扫码成功，请在手机上确认');
    }
    if (status === confirmed && await finish(qr)) return;
  }
  say('二维码已过期，点击刷新');
  overlay.onclick = () => logIn(modal);
}

// finish takes a confirmed login through any check, and reports whether it completed.
async function finish(qr) {
  for (let check; ; await sleep(pollInterval)) {
    const { data = {} } = await send(`${api}/sns/web/v1/login/qrcode/status?qr_id=${qr.qr_id}&code=${qr.code}`);
    if (data.code_status === expired) {
      check?.remove();
      return false;
    }
    if (data.sandbox_check) check ??= data.sandbox_check === 'sms' ? askForSMS() : showSecondQR(data.sandbox_image);
    if (data.sandbox_redirect) location.assign(data.sandbox_redirect);
    else if (!data.login_info) continue;
    else if (location.pathname === '/login') location.assign(returnPath());
    else location.reload();
    return true;
  }
}

function returnPath() {
  const to = new URL(query.get('redirectPath') ?? '/explore', location.href);
  return to.origin === location.origin ? to : '/explore';
}

const showSecondQR = image => append($('#app'), html`<div class="r-captcha-modal backdrop">
  <div class="dialog"><h3>请再次扫码验证身份</h3><img class="qrcode-img" src="${image}"></div></div>`);

function askForSMS() {
  const modal = append($('#app'), html`<div class="r-captcha-modal backdrop"><div class="dialog">
    <h3 class="captcha-modal__header">短信验证码验证</h3>
    <p>验证码已发送至 <span class="receive-number">+86 100****0000</span></p>
    <input class="r-input-inner" placeholder="请输入验证码"><div class="err-msg"></div><div class="btn btn-block">验证</div>
  </div></div>`);
  $('.btn', modal).onclick = async () => {
    const response = await send('/_sandbox/sms', { answer: $('input', modal).value });
    $('.err-msg', modal).textContent = response.success ? '' : response.msg;
  };
  return modal;
}
