import { $, append, config, html, oneAtATime, whenNearEnd } from '../dom.js';
import { imageFormats, post } from './api.js';
import { addCards, drawCards } from './cards.js';
import { main } from './shell.js';
import { store } from './store.js';

const { feed } = store;
const link = { base: config.Hosts.domain === 'rednote.com' ? '/discovery/item' : '/explore', source: 'pc_feed' };
const page = append(main, html`<div class="feeds-page">
  <div class="tabs channel-container">${config.Channels.map(({ id, name }) =>
    html`<a id="${id}" class="channel ${id === feed.currentChannel && 'active'}" href="/explore?channel_id=${id}">${name}</a>`)}</div>
  <div id="exploreFeeds" class="feeds-container"></div></div>`);
const container = $('.feeds-container', page);
drawCards(container, feed.feeds, link);

let cursor = '';
const load = oneAtATime(async path => {
  const data = await post(path, {
    cursor_score: cursor, num: 24, refresh_type: 3, note_index: feed.feeds.length,
    category: feed.currentChannel, need_num: 24, image_formats: imageFormats,
  });
  cursor = data?.cursorScore ?? cursor;
  addCards(container, feed.feeds, data?.items ?? [], link);
});
whenNearEnd(window, () => load('/v1/homefeed'));
if (config.FeedByRequest) load('/v1/homefeed/initial_load');
