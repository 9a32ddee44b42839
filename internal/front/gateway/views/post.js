// A checked post, roughly as a phone shows it, beside the check's result.
function phone({ type, title, content }, { counts, topics }, pictures) {
  const figures = pictures.map((image, i) =>
    element("figure", picture("img", image, say("Picture %s", i + 1)), element("span.badge", type === "video" ? "▶" : `${i + 1}/${counts.media}`)),
  );
  const blank = type === "video" ? say("▶ Video") : say("No picture to show");
  return element(
    "div.phone",
    figures.length ? Object.assign(element("div.pictures", figures), { tabIndex: 0 }) : element("p.blank", blank),
    element("div.caption", element("h1", title), element("p", content), element("p.topics", topics.map((topic) => `#${topic}`).join(" "))),
  );
}

function verdict({ valid, counts, problems, advice = [] }, pictures) {
  const [title, body, topics] = [[counts.title, counts.titleLimit], [counts.body, counts.bodyLimit], [counts.topics, counts.topicLimit]].map((pair) => pair.join("/"));
  const shown = pictures.length;
  return element(
    "div.verdict",
    valid ? element("h1", say("No problems found")) : element("h1.alert", say("Not ready to publish")),
    element("p", say("Title %s · Text %s · Topics %s", title, body, topics)),
    problems.length && element("ul.alert", problems.map(({ field, message }) => element("li", `${field}: ${message}`))),
    advice.length && element("ul", advice.map(({ quote, why }) => element("li", `“${quote}” ${why}`))),
    shown && shown < counts.media && element("p.quiet", say("Only the first %s pictures are shown.", shown)),
    element("p.quiet", say("This is a preview. The check published nothing.")),
  );
}

// A host that did not declare its views gets no preview, so the call's own arguments are shown.
show((result, pictures, input) => element("div.beside", phone(result.preview ?? input, result, pictures), verdict(result, pictures)));
