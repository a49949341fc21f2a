// A click is lost if its target moves or is replaced between the press and the release.

const LONGEST_PRESS_MS = 1500; // a menu that opens may swallow the release
const waiting = [];
let pressed = false;
let timer;

function releaseIn(ms) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    pressed = false;
    for (const change of waiting.splice(0)) change();
  }, ms);
}

function press() {
  pressed = true;
  releaseIn(LONGEST_PRESS_MS);
}

addEventListener("pointerdown", press, true);
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => releaseIn(0), true);

// A double click sends a form once.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.type === "submit") event.preventDefault();
});

/** Changes the page now, or as soon as the click that is under way has landed. */
export const betweenClicks = (change) => (pressed ? waiting.push(change) : change());
