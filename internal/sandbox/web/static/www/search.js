import { $, $$, append, config, element, html, oneAtATime, query, toast, twin, whenNearEnd } from '../dom.js';
import { imageFormats, post } from './api.js';
import { addCards } from './cards.js';
import { main } from './shell.js';
import { store } from './store.js';

// Each group maps its labels to their wire values. The first is the default.
const same = (...labels) => Object.fromEntries(labels.map(label => [label, label]));
const groups = [
  ['排序依据', 'sort_type', { 综合: 'general', 最新: 'time_descending', 最多点赞: 'popularity_descending', 最多评论: 'comment_descending', 最多收藏: 'collect_descending' }],
  ['笔记类型', 'filter_note_type', { 不限: '不限', 视频: '视频笔记', 图文: '普通笔记' }],
  ['发布时间', 'filter_note_time', same('不限', '一天内', '一周内', '半年内')],
  ['搜索范围', 'filter_note_range', same('不限', '已看过', '未看过', '已关注')],
  ['位置距离', 'filter_pos_distance', same('不限', '同城', '附近')],
];
const chosen = Object.fromEntries(groups.map(([, type, options]) => [type, Object.values(options)[0]]));

const { search } = store;
const context = search.searchContext;
const page = append(main, html`<div class="search-layout">
  <div class="tabs"><div class="active">全部</div><div>图文</div><div>视频</div><div class="channel users">用户</div><div class="filter"><span>筛选</span></div></div>
  <div class="feeds-container"></div><div class="feeds-loading" hidden>加载中</div></div>`);
const container = $('.feeds-container', page), loading = $('.feeds-loading', page);

// The site's own links encode the keyword twice.
function keywordInURL() {
  const once = query.get('keyword') ?? '';
  try {
    return decodeURIComponent(once);
  } catch {
    return once;
  }
}

function request(keyword, number) {
  const body = {
    keyword, page: number, page_size: 20, search_id: context.searchId, sort: context.sort,
    note_type: context.noteType, ext_flags: [], geo: '', image_formats: imageFormats,
  };
  if (config.SearchV1) return post('/v1/search/notes', { ...body, filters: context.filters });
  return post('/v2/search/notes', { ...body, session_id: context.searchId, message_id: '', sandbox_filters: context.filters }, config.Hosts.search);
}

async function load(number) {
  const { searchId } = context;
  loading.hidden = false;
  if (config.DecoyKeyword) await request(config.DecoyKeyword, number);
  if (searchId !== context.searchId) return;
  const data = await request(context.keyword, number);
  if (searchId !== context.searchId) return;
  loading.hidden = true;
  if (data) {
    context.page = number;
    search.hasMore = Boolean(data.hasMore);
    addCards(container, search.feeds, data.items ?? [], { base: '/search_result', source: 'pc_search' });
  }
  if (!search.feeds.length) append(page, html`<div class="search-empty-wrapper notice">没有找到相关内容</div>`);
}

function restart() {
  Object.assign(context, {
    searchId: crypto.randomUUID().slice(-12), page: 1, sort: chosen.sort_type,
    noteType: { 视频笔记: 1, 普通笔记: 2 }[chosen.filter_note_type] ?? 0,
    filters: Object.entries(chosen).map(([type, value]) => ({ type, tags: [value] })),
  });
  Object.assign(search, { feeds: [], hasMore: true });
  container.replaceChildren();
  $('.search-empty-wrapper')?.remove();
  load(1);
}

function showUsers() {
  if ($('.user-list')) return;
  context.searchId = crypto.randomUUID().slice(-12);
  search.hasMore = false;
  container.replaceChildren();
  const list = append(page, html`<div class="user-list"></div>`);
  let next = 1;
  const more = oneAtATime(async () => {
    const data = next && await post('/v1/search/usersearch', {
      search_user_request: { keyword: context.keyword, page: next, page_size: 15, search_id: context.searchId, biz_type: 'web_search_user' },
    });
    if (!data) return;
    next = data.hasMore ? next + 1 : 0;
    for (const user of data.users ?? []) append(list, html`<div class="user-list-item">${user.name}</div>`);
  });
  whenNearEnd(window, more);
  more();
}

function openPanel() {
  if ($('.filter-panel')) return;
  const panel = append($('.filter'), html`<div class="filter-panel"></div>`);
  for (const [name, type, options] of groups) {
    const row = $('.tag-container', append(panel, html`<div class="filters"><span>${name}</span><div class="tag-container"></div></div>`));
    for (const [label, value] of Object.entries(options)) {
      const option = append(row, html`<div class="tags ${chosen[type] === value && 'active'}"><span>${label}</span></div>`);
      option.onclick = () => {
        if (chosen[type] === value) return;
        if (config.NoLocation && type === 'filter_pos_distance') return toast('请开启浏览器地理位置权限');
        chosen[type] = value;
        for (const tag of $$('.tags', row)) tag.classList.toggle('active', tag.textContent === label);
        if (config.FilterOnClick) panel.remove();
        restart();
      };
    }
  }
  for (const option of $$('.tags', panel)) twin(option, `filter-${option.textContent}`);
  if (config.AISummary && !$('.ai-chat-section')) setTimeout(showSummary, 120);
}

function wireFilterButton() {
  if (config.FilterOnClick) $('.filter > span').onclick = openPanel;
  else $('.filter').onmouseenter = openPanel;
  $('.filter').onmouseleave = () => $('.filter-panel')?.remove();
}

function showSummary() {
  if ($('.ai-chat-section')) return;
  page.prepend(element(html`<div class="ai-chat-section notice">AI 总结：这是一段示例摘要。</div>`));
  $('.filter').replaceWith(element(html`<span class="filter ai-chat-filter"><span>筛选</span></span>`));
  wireFilterButton();
}

$('#search-input').value = context.keyword = keywordInURL();
document.title = `${context.keyword} - 小红书搜索`;
if (store.user.loggedIn) {
  wireFilterButton();
  $('.users', page).onclick = showUsers;
  whenNearEnd(window, () => loading.hidden && search.hasMore && search.feeds.length && load(context.page + 1));
  restart();
} else {
  append(page, html`<div class="notice">登录后查看搜索结果</div>`);
}
if (config.DecoyKeyword) {
  const ticker = append($('header'), html`<div class="date"></div>`);
  setInterval(() => ticker.replaceChildren(`热搜 ${Date.now() % 1000}`), 50);
}
