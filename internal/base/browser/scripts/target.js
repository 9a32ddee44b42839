// Helpers in scope of the scripts that aim a click.

const isDisabled = (element) => Boolean(element.closest("button:disabled") || element.disabled);

const middleOf = (element) => {
  const box = element.getBoundingClientRect();
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
};

const reaches = (element, { x, y }) => {
  const hit = element.getRootNode().elementFromPoint?.(x, y);
  // A drawn checkbox may lie under the transparent input that it represents.
  return element.contains(hit) || (hit?.type === "checkbox" && hit.parentElement === element.parentElement);
};

// The running animations that move or fade the element. A change of colour, as on hover, does neither.
const motions = (element) => {
  const moves = (frame) => Object.keys(frame).some((key) => !/color|shadow|background|outline|^(computedO|o)ffset$|^easing$|^composite$/i.test(key));
  const found = [];
  for (let node = element; node; node = node.parentElement ?? node.getRootNode().host) found.push(...node.getAnimations());
  return found.filter((animation) => animation.playState === "running" && animation.effect.getKeyframes().some(moves));
};

const ends = (animation) => Number.isFinite(animation.effect.getComputedTiming().endTime);
