// What every main-site page has: the search box, the side bar and the dialogs.
import { $, append, config, html, twin } from '../dom.js';
import '../quirks.js';
import { get } from './api.js';
import { showLogin } from './login.js';
import { store } from './store.js';

export const main = $('.main-content');

export const searchURL = (keyword, rest = 'source=web_explore_feed') =>
  `/search_result?keyword=${encodeURIComponent(encodeURIComponent(keyword))}&${rest}`;

export async function refreshUnread() {
  const counts = await get('/unread_count');
  Object.assign(store.notification.notificationCount, counts);
  $('.badge-container').textContent = counts?.unreadCount || '';
}

function wireSearchBox() {
  const input = $('#search-input'), icon = $('.search-icon');
  const search = () => input.value.trim() && location.assign(searchURL(input.value.trim()));
  icon.onclick = search;
  input.onkeydown = event => {
    if (event.key === 'Enter') search();
  };
  if (store.user.loggedIn) {
    input.onfocus = () => get('/v1/search/trending/query');
    input.oninput = () => input.value.trim() && get('/v1/search/recommend', { keyword: input.value.trim() });
  }
  twin(input, 'input.search-input');
  twin(icon, '.search-icon');
}

function toggleMenu() {
  if ($('.more-menu')) return $('.more-menu').remove();
  const menu = append($('#app'), html`<div class="more-menu"><div class="menu-item"><span>关于沙盒</span></div></div>`);
  if (!store.user.loggedIn) return;
  append(menu, html`<div class="menu-item"><span>退出登录</span></div>`).onclick = async () => {
    if (await get('/v1/login/logout')) location.assign('/explore');
  };
}

function showBan() {
  const alert = $('#appeal-alert');
  const display = value => [...alert.children].forEach(part => part.style.display = value);
  $('.reds-alert-content', alert).textContent = store.user.bannedInfo.reason;
  $('.primary', alert).onclick = () => display('none');
  display('');
}

function askAboutCookies() {
  const banner = append(document.body, html`<div class="cookie-banner-overlay backdrop"><div class="cookie-banner dialog">
    <p>This site uses cookies.</p><button class="cookie-banner__btn cookie-banner__btn--primary primary">Accept</button></div></div>`);
  $('button', banner).onclick = () => {
    localStorage.xhs_cookie_consent = 'accepted';
    banner.remove();
  };
}

wireSearchBox();
$('#explore-guide-menu').onclick = toggleMenu;
if (config.CookieBanner && !localStorage.xhs_cookie_consent) askAboutCookies();
if (store.user.bannedInfo.showAlert) showBan();
get('/v2/user/me');
export const unreadKnown = store.user.loggedIn && refreshUnread();
if (!store.user.loggedIn) {
  $('.login-btn').onclick = showLogin;
  showLogin();
}
