import { explain } from "./api.js";
import { h, show } from "./dom.js";
import { keepFocus } from "./focus.js";

keepFocus();

/**
 * Draws a page, or says why it cannot be drawn.
 * @param {() => unknown} draw
 */
export async function start(draw) {
  try {
    await draw();
  } catch (error) {
    show(h("h1", {}, "This page cannot be shown"), h("p", { class: "error", role: "alert" }, explain(error)));
  }
}
