// A post or a stored draft, roughly as a phone shows it, beside the result of its check. A list of drafts is shown as a list.
function phone({ type, title, content, topics, firstComment }, counts, pictures) {
  const figures = pictures.map((image, i) =>
    element("figure", picture("img", image, say("Picture %s", i + 1)), element("span.badge", type === "video" ? "▶" : `${i + 1}/${counts.media}`)),
  );
  const blank = type === "video" ? say("▶ Video") : say("No picture to show");
  return element(
    "div.phone",
    figures.length ? Object.assign(element("div.pictures", figures), { tabIndex: 0 }) : element("p.blank", blank),
    element(
      "div.caption",
      element("h1", title),
      element("p", content),
      element("p.topics", topics.map((topic) => `#${topic}`).join(" ")),
      firstComment && element("p.notice", say("First comment: %s", firstComment)),
    ),
  );
}

const statusName = (status) =>
  ({
    draft: say("Draft"),
    awaiting_approval: say("Waiting for approval"),
    scheduled: say("Scheduled"),
    sent_to_phone: say("Sent to the phone"),
    posted: say("Already posted"),
    discarded: say("In the bin"),
  })[status];

// Results give their times in Beijing.
const plan = (plannedAt) => plannedAt && say("planned for %s", plannedAt.slice(0, 16).replace("T", " "));

const joined = (...parts) => parts.filter(Boolean).join(" · ");

function verdict({ valid, counts, problems, advice = [], sections = [], draftId, revision, status, plannedAt }, pictures) {
  const [title, body, topics] = [[counts.title, counts.titleLimit], [counts.body, counts.bodyLimit], [counts.topics, counts.topicLimit]].map((pair) => pair.join("/"));
  const shown = pictures.length;
  const leftOut = sections.filter(({ role, heading }) => role === "omitted" && heading).map(({ heading }) => `“${heading}”`);
  return element(
    "div.verdict",
    valid ? element("h1", say("No problems found")) : element("h1.alert", say("Not ready to publish")),
    draftId && element("p", joined(statusName(status), say("revision %s", revision), plan(plannedAt))),
    element("p", say("Title %s · Text %s · Topics %s", title, body, topics)),
    problems.length && element("ul.alert", problems.map(({ field, message }) => element("li", `${field}: ${message}`))),
    advice.length && element("ul", advice.map(({ quote, why }) => element("li", `“${quote}” ${why}`))),
    leftOut.length && element("p", say("Left out: %s", leftOut.join(" "))),
    shown && shown < counts.media && element("p.quiet", say("Only the first %s pictures are shown.", shown)),
    !draftId && element("p.quiet", say("This is a preview. The check published nothing.")),
  );
}

function list(drafts) {
  if (!drafts.length) return element("p.quiet", say("There are no such drafts."));
  const row = ({ title, status, plannedAt }) => element("li", title || say("(no title)"), element("p.quiet", joined(statusName(status), plan(plannedAt))));
  return element("ul", drafts.map(row));
}

show((result, pictures) =>
  result.drafts ? list(result.drafts) : element("div.beside", phone(result.post, result.counts, pictures), verdict(result, pictures)),
);
