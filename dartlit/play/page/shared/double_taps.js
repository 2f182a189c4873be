// The second tap of a double tap is dropped: it would land on whatever the first has brought there.

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 30;
let lastTap = { timeStamp: -Infinity };
let isDropped = false;

function onPress(event) {
  const distance = Math.hypot(event.clientX - lastTap.clientX, event.clientY - lastTap.clientY);
  const isSecond = event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS && distance < DOUBLE_TAP_PX;
  isDropped = isSecond && !event.target.closest("input, label, [data-repeats]");
  if (isDropped) event.stopPropagation();
}

function onClick(event) {
  // A click that a key has made has no `detail`.
  if (!isDropped || !event.detail) return;
  event.stopPropagation();
  event.preventDefault();
}

addEventListener("pointerdown", onPress, true);
addEventListener("pointerup", (event) => isDropped || (lastTap = event), true);
addEventListener("click", onClick, true);
// Enter, held down, would press a button over and over.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
