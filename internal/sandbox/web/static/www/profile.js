import { $, $$, append, config, html, query, whenNearEnd } from '../dom.js';
import { get, post } from './api.js';
import { addCards, drawCards } from './cards.js';
import { main } from './shell.js';
import { store } from './store.js';

const { user } = store;
const { basicInfo, interactions, tabPublic } = user.userPageData;
const owner = user.noteQueries[0].userId, own = owner === user.userInfo.userId;
const base = `/user/profile/${owner}`;
const tabs = [
  { query: 'note', label: '笔记', path: '/v1/user_posted', source: 'pc_user' },
  { query: 'fav', label: '收藏', path: '/v2/note/collect/page', source: 'pc_collect', hidden: !own && !tabPublic.collection },
  { query: 'liked', label: '点赞', path: '/v1/note/like/page', source: 'pc_user' },
].slice(0, own ? 3 : 2);

const page = append(main, html`<div class="user-page">
  <div class="user-info">
    <img class="avatar-item" src="${basicInfo.images}"><div class="user-name">${basicInfo.nickname}</div>
    <div class="date">小红书号：${basicInfo.redId} IP属地：${basicInfo.ipLocation}</div><p>${basicInfo.desc}</p>
    <div class="user-interactions">${interactions.map(({ name, count }) => html`<div><b class="count">${count}</b> ${name}</div>`)}</div>
  </div>
  <div class="tabs">${tabs.map(tab => html`<div class="reds-tab-item sub-tab-list"><span>${tab.label}</span></div>`)}</div>
  ${tabs.map((tab, i) => html`<div class="tab-content-item"><div ${i === 0 && html`id="userPostedFeeds"`} class="feeds-container"></div></div>`)}</div>`);
const panes = $$('.tab-content-item', page), headers = $$('.reds-tab-item', page);

// The button's label flips before the site has answered. The one above it follows somebody else.
function addFollowButtons() {
  page.prepend(append(page, html`<div class="recommended"><button class="follow-button">关注</button></div>`));
  $('.recommended button', page).onclick = () => navigator.sendBeacon('/_sandbox/press/twin');
  const button = $('button', append($('.user-info', page), html`<div class="xhs-user-follow-area"><button class="follow-button"></button></div>`));
  let following = user.userPageData.extraInfo.fstatus !== 'none';
  const draw = () => button.textContent = following ? '已关注' : '关注';
  button.onclick = () => {
    if (following && config.ConfirmUnfollow) {
      return append(document.body, html`<div class="backdrop"><div class="reds-alert dialog">不再关注该作者？<button>不再关注</button></div></div>`);
    }
    following = !following;
    draw();
    post(following ? '/v1/user/follow' : '/v1/user/unfollow', { target_user_id: owner });
  };
  draw();
}

async function load(index) {
  const tab = tabs[index], paging = user.noteQueries[index];
  if (tab.loading || tab.hidden || !paging.hasMore) return;
  tab.loading = true;
  const data = await get(tab.path, {
    num: paging.num, cursor: paging.cursor, user_id: owner, xsec_token: query.get('xsec_token') ?? '', xsec_source: query.get('xsec_source') ?? '',
  });
  tab.loading = false;
  if (!data?.notes) return;
  Object.assign(paging, { cursor: data.cursor, hasMore: data.hasMore, page: paging.page + 1 });
  const items = data.notes.map(card => ({ id: card.noteId, xsecToken: card.xsecToken, noteCard: card }));
  addCards(panes[index].firstElementChild, user.notes[index], items, { base, source: tab.source });
}

function open(index) {
  const tab = tabs[index];
  user.activeTab = { key: index, index, query: tab.query, label: tab.label, lock: false };
  headers.forEach((header, i) => header.classList.toggle('active', i === index));
  panes.forEach((pane, i) => pane.hidden = i !== index);
  if (tab.hidden) panes[index].innerHTML = html`<div class="empty-container notice"><div class="empty-text">该用户已设置收藏内容不可见</div></div>`;
  else if (!user.notes[index].length) load(index);
}

drawCards($('#userPostedFeeds'), user.notes[0], { base, source: tabs[0].source });
if (!own) addFollowButtons();
headers.forEach((header, index) => header.onclick = () => open(index));
whenNearEnd(window, () => load(user.activeTab.index));
open(user.activeTab.index);
