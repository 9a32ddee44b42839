// Applies the user's style, waits for the fonts, and reports whether the font family that the user named is installed.
// The user's stylesheet never passes through the HTML parser, so nothing in it can become markup.
async ({ css, properties, family }) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets = [sheet];
  for (const [name, value] of Object.entries(properties)) document.documentElement.style.setProperty(name, value);
  await Promise.allSettled([...document.fonts].map((font) => font.load()));

  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  const shape = (families) => {
    pen.font = `100px ${families}`;
    const { width, actualBoundingBoxAscent, actualBoundingBoxRight } = pen.measureText("Wig1 永");
    return [width, actualBoundingBoxAscent, actualBoundingBoxRight].join();
  };
  return !family || ["serif", "monospace"].some((fallback) => shape(`"${family}", ${fallback}`) !== shape(fallback));
}
