// A redraw can remove or hide the control that has the focus, which would send a keyboard back to the top of the page.

/** The parts of a page that can take the focus over. Never a button, which a repeated Enter would press. */
const holders = "article, section, .person, .heading, main";

/** @type {{element: Element, index: number}[]} The last element in focus and its ancestors, outermost first, with their places. */
let trail = [];

/** Hands the focus to the part of the page that stands where its lost control stood. */
export function keepFocus() {
  addEventListener("focusin", ({ target }) => outsideDialog(target) && remember(target));
  addEventListener("pointerdown", ({ target }) => outsideDialog(target) && remember(null));
  new MutationObserver(restore).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "open"] });
}

/**
 * @param {EventTarget | null} target
 * @returns {target is Element}
 */
const outsideDialog = (target) => target instanceof Element && !target.closest("dialog");

/** @param {Element | null} focused */
function remember(focused) {
  trail = [];
  for (let element = focused; element?.parentElement; element = element.parentElement) {
    trail.unshift({ element, index: [...element.parentElement.children].indexOf(element) });
  }
}

function restore() {
  const last = trail.at(-1)?.element;
  if (!last || last.checkVisibility() || document.querySelector("dialog[open]")) return;
  /** @type {Element} */
  let nearest = document.documentElement;
  for (const { element, index } of trail) {
    const standing = element.isConnected ? element : nearest.children[index];
    if (!standing?.checkVisibility()) break;
    nearest = standing;
  }
  const holder = /** @type {HTMLElement} */ (nearest.closest(holders) ?? document.querySelector("main"));
  holder.tabIndex = -1;
  holder.focus({ preventScroll: true });
}
