// Adds fonts, given in base64 by family, and returns the families that the tab now has. They stay for its later pages.
// Each font is declared for every weight. Otherwise the browser would thicken it for a bold heading.
async (files) => {
  for (const [family, base64] of Object.entries(files ?? {})) {
    const bytes = Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    document.fonts.add(await new FontFace(family, bytes, { weight: "100 900" }).load());
    (window.addedFonts ??= []).push(family);
  }
  return window.addedFonts;
}
