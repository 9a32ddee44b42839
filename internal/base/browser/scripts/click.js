// Checks the control again once the pointer has arrived, and returns null if the control has moved or is covered.
// Otherwise it watches the coming click, and blocks the click if it would land on another element.
// The function that it returns ends the watch, and says whether the click reached the control.
({ locator, aim }) => {
  const element = find(locator);
  const ready = () => element.isConnected && !isDisabled(element) && reaches(element, aim);
  if (!element || !ready()) return null;
  // Wait only for animations that end. A control with an endless animation is clicked while it moves.
  const moving = motions(element), now = middleOf(element);
  if (moving.length ? moving.some(ends) : Math.hypot(now.x - aim.middle.x, now.y - aim.middle.y) > 1) return null;

  let reached;
  const watch = new AbortController();
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, (event) => {
      // The first event decides, since the control may answer it by going away.
      if (!event.isTrusted || (reached ??= ready())) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, { capture: true, signal: watch.signal });
  }
  return () => {
    watch.abort();
    return reached === true;
  };
}
