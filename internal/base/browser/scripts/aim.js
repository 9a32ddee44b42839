// Scrolls a control into view and returns a point at which a click reaches it,
// or the reason that it cannot be clicked.
(locator) => {
  const element = find(locator);
  if (!element) return { missing: true };
  if (isDisabled(element)) return { disabled: true };
  if (motions(element).some(ends)) return { moving: true };

  const inView = (box) => box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
  const candidates = () => {
    const box = [...element.getClientRects()].find((r) => r.width && r.height) ?? element.getBoundingClientRect();
    const top = Math.max(box.top, 0);
    const height = Math.min(box.bottom, innerHeight) - top;
    return [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.15], [0.5, 0.85]].map(([across, down]) => ({
      x: box.left + box.width * across,
      y: top + height * down,
    }));
  };
  const aim = () => candidates().find((point) => reaches(element, point));

  let found = inView(element.getBoundingClientRect()) && aim();
  if (!found) {
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    found = aim();
  }
  if (found) return { ...found, middle: middleOf(element) };

  const { x, y } = candidates()[0];
  let cover = document.elementFromPoint(x, y);
  while (cover && !textOf(cover) && cover.parentElement && !cover.parentElement.contains(element)) cover = cover.parentElement;
  return { covered: true, by: cover ? textOf(cover).slice(0, 300) : "" };
}
