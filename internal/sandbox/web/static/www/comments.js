import { $, append, element, html, oneAtATime, toast, whenNearEnd } from '../dom.js';
import { get, imageFormats, post } from './api.js';
import { showLogin } from './login.js';
import { readComment, wireMentions } from './mentions.js';
import { addMenu } from './menus.js';
import { dateText, icon, profileURL, wireToggle } from './parts.js';
import { store } from './store.js';

// wireComments loads and draws a note's comments, keeping the store's copy in step.
export function wireComments(root, note, comments) {
  const common = { note_id: note.noteId, image_formats: imageFormats.join(), xsec_token: note.xsecToken };
  const area = element(html`<div class="comments-container">
    <div class="total">共 ${note.interactInfo.commentCount} 条评论</div><div class="list-container"></div></div>`);
  const list = $('.list-container', area);
  const openBox = wireBox(root, note, addPosted);

  function commentNode(comment, thread) {
    const user = comment.userInfo, target = comment.targetComment;
    const node = element(html`<div id="comment-${comment.id}" class="comment-item ${comment !== thread && 'comment-item-sub'}">
      <div class="author"><a class="name" data-user-id="${user.userId}" href="${profileURL(user)}">${user.nickname}</a></div>
      <div class="content">${target && target.id !== thread.id && `回复 ${target.userInfo.nickname} : `}<span class="note-text">${comment.content}</span></div>
      <div class="info"><div class="date">${dateText(comment.createTime)}${comment.ipLocation}</div><div class="interactions">
        <div class="like"><span class="like-wrapper like-active">${icon('like')}<span class="count"></span></span></div>
        <div class="reply icon-container">${icon('chat')}<span class="count">回复</span></div>
      </div></div></div>`);
    addMenu(node, note, comment, () => (comment === thread ? node.parentElement : node).remove());
    $('.reply', node).onclick = () => openBox({ comment, thread });
    wireToggle($('.like', node), comment, {
      flag: 'liked', count: 'likeCount', icons: ['like', 'liked'], label: '赞',
      request: on => post(on ? '/v1/comment/like' : '/v1/comment/dislike', { note_id: note.noteId, comment_id: comment.id }),
    });
    return node;
  }

  function threadNode(thread) {
    Object.assign(thread, { expended: false, hasMore: thread.subCommentHasMore });
    const node = element(html`<div class="parent-comment"><div class="reply-container"><div class="list-container"></div></div></div>`);
    const replies = $('.list-container', node);
    node.prepend(commentNode(thread, thread));
    replies.append(...thread.subComments.map(reply => commentNode(reply, thread)));
    if (!thread.hasMore) return node;
    const more = append(replies.parentElement, html`<div class="show-more">展开 ${thread.subCommentCount - 1} 条回复</div>`);
    more.onclick = oneAtATime(async () => {
      const data = await get('/v2/comment/sub/page', { ...common, root_comment_id: thread.id, num: 10, cursor: thread.subCommentCursor });
      if (!data?.comments) return;
      const fresh = data.comments.filter(reply => !thread.subComments.some(known => known.id === reply.id));
      thread.subComments.push(...fresh);
      Object.assign(thread, { expended: true, hasMore: data.hasMore, subCommentHasMore: data.hasMore, subCommentCursor: data.cursor });
      replies.append(...fresh.map(reply => commentNode(reply, thread)));
      more.textContent = '展开更多回复';
      if (!data.hasMore) more.remove();
    });
    return node;
  }

  function addPosted(comment, thread) {
    $('.no-comments', area)?.remove();
    if (thread) {
      thread.subComments.push(comment);
      $(`#comment-${thread.id} + .reply-container .list-container`, list).append(commentNode(comment, thread));
    } else {
      comments.list.unshift(Object.assign(comment, { subComments: [], subCommentCount: '0', subCommentHasMore: false }));
      list.prepend(threadNode(comment));
    }
  }

  async function loadMore() {
    if (comments.loading || !comments.hasMore) return;
    comments.loading = true;
    const data = await get('/v2/comment/page', { ...common, cursor: comments.cursor, top_comment_id: '' });
    comments.loading = false;
    if (!data?.comments) return;
    const fresh = data.comments.filter(thread => !comments.list.some(known => known.id === thread.id));
    comments.list.push(...fresh);
    list.append(...fresh.map(threadNode));
    if (!comments.firstRequestFinish) $('.comments-el', root).replaceChildren(area);
    Object.assign(comments, { cursor: data.cursor, hasMore: data.hasMore, firstRequestFinish: true });
    if (!comments.list.length) append(area, html`<div class="no-comments"><p class="no-comments-text">这是一片荒地</p></div>`);
    else if (!data.hasMore) append(area, html`<div class="end-container"> - THE END - </div>`);
  }

  whenNearEnd($('.note-scroller', root), loadMore);
  loadMore();
}

// wireBox wires the comment box, and returns the function that opens it.
function wireBox(root, note, onPosted) {
  const bar = $('.engage-bar .engage-bar', root), editor = $('#content-textarea', root), submit = $('.submit', bar);
  let replyingTo;

  function sync() {
    submit.disabled = !editor.innerText.trim();
    submit.classList.toggle('gray', submit.disabled);
  }

  function open(target) {
    if (!store.user.loggedIn) return showLogin();
    replyingTo = target;
    $('.reply-content', bar)?.remove();
    if (target) bar.prepend(element(html`<div class="reply-content date">回复 ${target.comment.userInfo.nickname}</div>`));
    bar.classList.add('active');
    editor.focus();
  }

  function close() {
    replyingTo = undefined;
    $('.reply-content', bar)?.remove();
    bar.classList.remove('active');
    editor.replaceChildren();
    editor.blur();
    sync();
  }

  submit.onclick = async () => {
    const target = replyingTo;
    const data = await post('/v1/comment/post', {
      note_id: note.noteId, ...readComment(editor), target_comment_id: target?.comment.id,
    });
    if (!data?.comment) return;
    onPosted(data.comment, target?.thread);
    toast(data.toast);
    close();
  };
  editor.oninput = sync;
  wireMentions(editor);
  // As in most chat boxes, Enter sends and Shift+Enter breaks the line.
  editor.onkeydown = event => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit.click();
  };
  $('.not-active', bar).onclick = $('.chat-wrapper', bar).onclick = () => open();
  $('.cancel', bar).onclick = close;
  return open;
}
