// The edit page: the publish form, filled from a note.
import { config, html, query, sleep } from '../dom.js';
import { showForm } from './form.js';
import { imagePart, keptVideoPart } from './media.js';
import { apiHost, call, main, say } from './shell.js';

const skeletonDelay = 150;
const id = query.get('id'), gateway = `${apiHost}/web_api/sns/capa/postgw/note`;

async function open() {
  main.innerHTML = html`<div class="notice skeleton"></div>`;
  const [detail, bound] = await Promise.all([
    call(`${gateway}/detail?note_id=${id}&source=web&edit_mode=1`), call(`${gateway}/business_bind?note_id=${id}`),
  ]);
  if (!detail.success) return say(detail.msg);
  if (config.Fades) await sleep(skeletonDelay);
  const note = detail.data, binds = bound.data ?? {}, isVideo = query.get('noteType') === 'video';
  showForm(isVideo ? keptVideoPart : imagePart, isVideo ? [note.sandbox_video] : note.images_list, {
    id, title: note.title, desc: note.desc, topics: note.hash_tag, mentions: note.ats,
    settings: {
      privacy: config.LoseVisibility ? 0 : note.privacy_info.type,
      place: note.post_loc.poi_id && note.post_loc,
      goods: config.Goods.filter(item => note.sandbox_goods?.some(kept => kept.id === item.id)),
      collection: binds.noteCollectionBind?.id, collectionName: binds.noteCollectionBind?.name,
      declaration: binds.userDeclarationBind?.origin || undefined,
      original: Boolean(binds.optionRelationList?.length),
      postTime: binds.notePostTiming?.postTime ?? undefined,
    },
  });
}

open();
