// Returns the page's characters that no font has. If a missing character is Chinese or an emoji,
// a common character of the same kind is tested too, to tell whether the whole font is missing.
() => {
  const pen = new OffscreenCanvas(48, 48).getContext("2d", { willReadFrequently: true });
  const invisible = /[\s\p{M}\p{Default_Ignorable_Code_Point}]/u;
  const outline = (character) => {
    const m = pen.measureText(character);
    return [m.width, m.actualBoundingBoxLeft, m.actualBoundingBoxRight, m.actualBoundingBoxAscent, m.actualBoundingBoxDescent].join();
  };
  const pixels = (character) => {
    pen.clearRect(0, 0, 48, 48);
    pen.fillText(character, 8, 32);
    return pen.getImageData(0, 0, 48, 48).data.join();
  };
  // The tab remembers the characters that each font list has, unless the user's stylesheet may have defined its own fonts.
  const found = document.adoptedStyleSheets.some((sheet) => sheet.cssRules.length > 0) ? new Map() : (window.foundGlyphs ??= new Map());
  const missingFrom = (family, text) => {
    const known = found.get(family) ?? found.set(family, new Set()).get(family);
    const untried = [...new Set(text)].filter((character) => !known.has(character) && !invisible.test(character));
    if (untried.length === 0) return "";
    pen.font = `24px ${family}`;
    const unassigned = "\u{10FFFF}";
    const box = { outline: outline(unassigned), pixels: pixels(unassigned) };
    for (const character of untried) {
      if (outline(character) !== box.outline || pixels(character) !== box.pixels) known.add(character);
    }
    return untried.filter((character) => !known.has(character)).join("");
  };

  const texts = new Map();
  const note = (element, text) => {
    const family = getComputedStyle(element).fontFamily;
    texts.set(family, (texts.get(family) ?? "") + text);
  };
  for (const nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); nodes.nextNode(); ) {
    note(nodes.currentNode.parentElement, nodes.currentNode.data);
  }
  for (const image of document.images) note(document.body, image.alt);

  const missing = [...texts].map(([family, text]) => missingFrom(family, text)).join("");
  const common = (/\p{Script=Han}/u.test(missing) ? "们" : "") + (/\p{Extended_Pictographic}/u.test(missing) ? "🍰" : "");
  return missing + missingFrom("sans-serif", common);
}
