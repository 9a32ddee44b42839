// Search results as a grid. The attached pictures are the covers of the first notes, in order.

// rowOf gives a whole card the keys of a brief one. A raw card may have the site's own spelling, and its keys may not be nested.
function rowOf(feed) {
  if ("author" in feed) return feed; // The card is already brief.
  const card = feed.noteCard ?? feed.note_card ?? feed;
  const likes = card.interactInfo?.likedCount ?? card.interact_info?.liked_count;
  return { title: card.displayTitle ?? card.display_title, author: card.user?.nickname ?? card.user?.nickName, type: card.type, likes };
}

function tile({ title, author, type, likes }, cover) {
  const name = title || say("Untitled");
  return element(
    "article",
    cover ? [picture("img", cover, ""), element("h2", name)] : element("p.tile", name),
    type === "video" && element("span.badge", say("Video")),
    element("p.quiet.byline", element("span", author), likes && element("span", `♡ ${likes}`)),
  );
}

// The result gives its times in Beijing's zone.
const beijingTime = (time) => say("%s Beijing", time.slice(0, 16).replace("T", " "));

show(({ keyword, feeds, hasMore, seenAt }, covers) => [
  element("h1", say("Notes on “%s”", keyword)),
  seenAt && element("p.quiet", say("This list comes from your library, and was saved at %s time.", beijingTime(seenAt))),
  feeds.length ? element("div.grid", feeds.map((feed, i) => tile(rowOf(feed), covers[i]))) : element("p", say("Nothing was found.")),
  covers.length < feeds.length && element("p.quiet", say("Ask the assistant for the covers that are not shown.")),
  hasMore && element("p.quiet", say("There are more results.")),
]);
