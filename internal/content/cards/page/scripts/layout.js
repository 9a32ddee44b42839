// Lays out the cover and the pages, counts the cards, and finds any text outside the margins.
async ({ maxCards, onlyCount }) => {
  const cover = document.querySelector("header");
  const main = document.querySelector("main");
  const each = (selector, action) => main.querySelectorAll(selector).forEach((element) => action(element));
  await Promise.all([...document.images].map((image) => image.decode()));

  setPictures(main);
  const sections = cutSections(main);
  each("ol[start]", (list) => (list.style.counterReset = `item ${list.start - 1}`));
  each("li[value]", (item) => (item.style.counterSet = `item ${item.value}`));
  // A theme may need more room for the numbers of such a list.
  each("li[value]", (item) => item.value > 10 && item.parentElement.classList.add("past-ten"));

  document.body.hidden = false;
  const coverOverflow = cover ? setCover(cover, main) : "";

  const count = () => sections.reduce((sum, section) => sum + extentOf(section).cards, cover ? 1 : 0);
  // No tightening could make such a draft fit, and trying would be slow.
  if (count() > 2 * maxCards) return { cards: count() };

  each("h1, h2, h3, h4, h5, h6", keepWordsWhole);
  each("math", (formula) => keepToOneLine(formula, 0.5));
  each(".rule", (rule) => keepToOneLine(rule, 0));
  each("pre", fitCode);
  each("table", fitTable);
  sections.forEach(paginate);
  fillShortPages(sections);

  const cards = count();
  const overflow = sections.map(overflowOf).find(Boolean);
  let column = 0;
  for (const section of sections) {
    const { cards } = extentOf(section);
    section.style.left = `${column * innerWidth}px`;
    column += cards;
  }
  document.querySelector("footer").dataset.count = String(cards).padStart(2, "0");
  // A page that is only counted is never painted.
  document.body.hidden = onlyCount;
  return { cards, overflow, coverOverflow };
}
