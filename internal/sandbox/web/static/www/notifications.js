import { $, $$, append, html, toast, whenNearEnd } from '../dom.js';
import { get, post } from './api.js';
import { dateText, icon, wireToggle } from './parts.js';
import { main, refreshUnread, unreadKnown } from './shell.js';
import { store } from './store.js';

const tabs = { mentions: '评论和@', likes: '赞和收藏', connections: '新增关注' };
const keys = Object.keys(tabs);
const { notification } = store;
const page = append(main, html`<div class="notification-page">
  <div class="tabs">${Object.values(tabs).map(label => html`<div class="reds-tab-item"><span>${label}</span></div>`)}</div>
  <div class="tabs-content-container"></div></div>`);
const headers = $$('.reds-tab-item', page), rows = $('.tabs-content-container', page);
let current;

// Clicking the tab that is already open empties it and loads nothing.
function open(index) {
  const again = index === notification.activeTabKey, key = keys[index];
  notification.activeTabKey = index;
  notification.notificationMap[key] = { messageList: [], hasMore: true, cursor: '' };
  headers.forEach((header, i) => header.classList.toggle('active', i === index));
  rows.replaceChildren();
  current = again ? undefined : { key, list: notification.notificationMap[key] };
  load();
}

async function load() {
  const mine = current;
  if (!mine || mine.loading || !mine.list.hasMore) return;
  const { key, list } = mine;
  mine.loading = true;
  const data = await get(`/v1/you/${key}`, { num: 20, cursor: list.cursor });
  mine.loading = false;
  if (mine !== current || !data?.messageList) return;
  if (!list.cursor) refreshUnread();
  list.messageList.push(...data.messageList);
  Object.assign(list, { hasMore: data.hasMore, cursor: data.strCursor });
  data.messageList.forEach(drawRow);
}

function drawRow({ title, time, user, userInfo: from = user, itemInfo, commentInfo: comment }) {
  const row = append(rows, html`<div class="container">
    <div class="user-info"><a href="/user/profile/${from.userid}?xsec_token=${from.xsecToken}&xsec_source=pc_notice">${from.nickname}</a></div>
    <div class="interaction-hint"><span>${title}</span> <span>${dateText(time * 1000)}</span></div>
    ${comment && html`<div class="interaction-content">${comment.content}</div>`}
    ${itemInfo && html`<div class="quote-info">${(itemInfo.attachItemInfo ?? itemInfo).content}</div>`}</div>`);
  if (comment?.illegalInfo.illegalStatus !== 'NORMAL') return;

  const actions = append(row, html`<div class="actions"><div class="action-reply">回复</div>
    <div class="action-like"><span class="like-wrapper like-active">${icon('like')}<span class="count"></span></span></div></div>`);
  wireToggle($('.like-wrapper', actions), comment, {
    flag: 'liked', count: 'likeCount', icons: ['like', 'liked'], label: '赞',
    request: on => post(on ? '/v1/comment/like' : '/v1/comment/dislike', { note_id: itemInfo.id, comment_id: comment.id }),
  });
  $('.action-reply', actions).onclick = () => {
    $('.comment-wrapper', rows)?.remove();
    const box = append(row, html`<div class="comment-wrapper">
      <textarea class="comment-input" placeholder="回复 ${from.nickname}"></textarea> <button class="submit primary">发送</button></div>`);
    $('button', box).onclick = async () => {
      const data = await post('/v1/comment/post', { note_id: itemInfo.id, content: $('textarea', box).value, at_users: [], target_comment_id: comment.id });
      if (!data?.comment) return;
      toast(data.toast);
      box.remove();
    };
  };
}

if (store.user.loggedIn) {
  headers.forEach((header, index) => header.onclick = () => open(index));
  whenNearEnd(window, load);
  // The page opens on the first tab that has something unread.
  unreadKnown.then(() => notification.activeTabKey < 0 && open(Math.max(0, keys.findIndex(key => notification.notificationCount[key]))));
}
