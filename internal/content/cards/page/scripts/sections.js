// A section is the text between two page breaks. It flows through its own CSS columns, and each column is one card.

// isRule reports whether a block is a line drawn with characters, such as ━━━.
const isRule = (block) =>
  block.matches("p:not(:has(:not(br)))") && /^[\s\u2500-\u259f\p{Pd}_=＝~～·•*＊➖\ufe0f]{3,}$/u.test(block.textContent);

// cutSections replaces the breaks by sections, and leaves out those with nothing to read.
const cutSections = (main) => {
  const sections = [make("section")];
  for (const node of [...main.childNodes].filter((node) => node instanceof Element || node.data.trim())) {
    const block = node instanceof Element ? node : make("p", "", node);
    if (block.matches("hr")) sections.push(make("section"));
    else sections.at(-1).append(block);
    if (isRule(block)) block.classList.add("rule");
  }
  const hasContent = (block) => !block.matches(".rule") && (block.textContent.trim() || block.querySelector("img"));
  main.replaceChildren(...sections.filter((section) => [...section.children].some(hasContent)));
  return [...main.children];
};

// keepToOneLine shrinks a rule or a formula until it fits on one line.
const keepToOneLine = (element, smallest) => {
  const block = element.closest(".display, p, li, section");
  const widest = Math.max(...boxesOf(element).map((box) => box.width));
  const scale = block.getClientRects()[0].width / widest;
  if (scale < 1) element.style.fontSize = `${Math.floor(parseFloat(getComputedStyle(element).fontSize) * Math.max(scale, smallest))}px`;
};

// fitCode makes code a little smaller if that keeps its lines from wrapping.
const fitCode = (code) => {
  const lines = [...code.children];
  for (const line of lines) line.style.setProperty("--indent", Math.min(line.textContent.match(/^ */)[0].length, 16));
  const wraps = (line) => line.offsetHeight > 1.5 * parseFloat(getComputedStyle(code).lineHeight);
  if (!lines.some(wraps)) return;
  code.classList.add("small");
  if (lines.some(wraps)) code.classList.replace("small", "smaller");
};

// extentOf returns the number of a section's cards, and the share of the last one that it fills.
const extentOf = (section) => {
  const frame = section.getBoundingClientRect();
  const last = [...section.children].flatMap((block) => [...block.getClientRects()]).at(-1) ?? frame;
  return { cards: columnOf(last) + 1, filled: (last.bottom - frame.top) / frame.height };
};

// flow lays out a section's pictures and tables at one of the stylesheet's degrees of tightness.
const flow = (section, tightness) => {
  section.dataset.tightness = tightness;
  for (const row of section.querySelectorAll("tr.repeated")) row.remove();
  for (const row of section.querySelectorAll(".pictures")) row.style.removeProperty("--scale");
  for (const block of section.querySelectorAll(".pictures, table")) (block.matches("table") ? repeatHeader : pullBack)(block);
  return extentOf(section);
};

// paginate tightens a section's spacing if that avoids a last card with only a few lines.
const paginate = (section) => {
  const loose = flow(section, 0);
  if (loose.cards > 1 && loose.filled < 0.45 && ![1, 2, 3].some((tightness) => flow(section, tightness).cards < loose.cards)) {
    flow(section, 0);
  }
  for (const rule of section.querySelectorAll(".rule")) {
    const column = columnOf(rule.getBoundingClientRect());
    const others = [...section.querySelectorAll(":scope > :not(.rule)")].flatMap((block) => [...block.getClientRects()]);
    if (!others.some((box) => columnOf(box) === column)) rule.remove();
  }
};

// enlarge applies the largest zoom at which each section still fits well on one card. It reports whether any zoom fits.
const enlarge = (sections, zooms) => {
  const fits = (section) => {
    const { cards, filled } = extentOf(section);
    return cards === 1 && filled <= 0.9 && !overflowOf(section);
  };
  const apply = (zoom) => {
    for (const section of sections) {
      section.classList.toggle("enlarged", zoom !== null);
      section.style.setProperty("--zoom", zoom);
    }
    return sections.every(fits);
  };
  if (!sections.every((section) => canGrow(section) && fits(section))) return false;
  if (zooms.some(apply)) return true;
  apply(null);
  return false;
};

// Code, tables, formulas and rules have already been sized to the card's width.
const canGrow = (section) => !section.querySelector("pre, table, math, .rule");

// isRemark reports whether a page has only a sentence or two.
const isRemark = (section) => section.matches(":has(> p:only-child):not(:has(br))") && section.textContent.length <= 36;

// fillShortPages enlarges the text of all the pages together if they all have room, so that they match. Beside full pages,
// the short ones grow only a little. A remark is set like a quotation, and any page that has room to spare is centred.
const fillShortPages = (sections) => {
  const filling = (share) => sections.filter((section) => extentOf(section).cards === 1 && extentOf(section).filled < share);
  const short = filling(0.65);
  if (short.length === 0) return;
  if (!enlarge(sections, [1.6, 1.45, 1.3, 1.15])) enlarge(short.filter(canGrow), [1.2]);
  for (const section of short.filter(canGrow).filter(isRemark)) {
    section.classList.add("remark");
    keepWordsWhole(section);
    enlarge([section], [2.1, 1.6]);
  }
  for (const section of filling(0.9).filter((section) => short.includes(section) || section.matches(".enlarged"))) {
    section.style.top = `${Math.floor(section.clientHeight * (1 - extentOf(section).filled) * 0.45)}px`;
  }
};

// overflowOf returns the first text of a section that reaches outside the margins, if any does.
const overflowOf = (section) => {
  const frame = section.parentElement.getBoundingClientRect();
  const slack = 24; // Punctuation may hang into the margin.
  const isOutside = (box) => box.right - columnOf(box) * innerWidth > frame.right + slack || box.bottom > frame.bottom + slack;
  // Spaces may hang any distance past the end of a line, so only the text between them counts.
  const hasWordOutside = (node) => [...node.data.matchAll(/\S+/g)].some(({ index, 0: word }) => {
    range.setStart(node, index);
    range.setEnd(node, index + word.length);
    return [...range.getClientRects()].some((box) => box.width > 0 && isOutside(box));
  });
  const text = textsIn(section).find((node) => boxesOf(node).some(isOutside) && hasWordOutside(node));
  if (text) return squeeze((text.parentElement.closest("math") ?? text).textContent);
  if ([...section.querySelectorAll("img")].some((image) => isOutside(image.getBoundingClientRect()))) return "an image";
  // What is pushed far enough to the right would land on the next card, and seem to fit.
  const isMisshapen = (box) => box && (box.width > frame.width + slack || box.width < 160);
  const blocks = [...section.querySelectorAll("table, li, blockquote")];
  return squeeze(blocks.find((block) => isMisshapen(block.getClientRects()[0]))?.textContent);
};
