import { explain, Refusal } from "./api.js";
import { badge, h, redrawing } from "./dom.js";
import { form } from "./form.js";

const watchMillis = 30 * 60 * 1000;
// Presence changes without an event, so a read does not wait longer than this.
const waitSeconds = 10;
const longestRetryMillis = 30_000;

/**
 * Follows a stream of events, one bounded read at a time. It reads nothing while
 * the tab is hidden, or after 30 minutes until Resume.
 * @param {(query: string, signal: AbortSignal) => Promise<EventPage & {ended?: boolean}>} read Fetches a page, and draws it unless aborted.
 *   Reading goes on past an ended page, since an invitation can be renewed.
 * @param {(refusal: Refusal) => void} ended Told of a refusal that no retry would change.
 * @returns {{status: HTMLElement, refresh: () => void}}
 */
export function watch(read, ended) {
  const status = h("div", { class: "watching", role: "status" });
  const redraw = redrawing(status);
  let cursor = 0;
  let until = Date.now() + watchMillis;
  let reading = new AbortController();
  let over = false;

  /**
   * @param {string} text
   * @param {string} [tone]
   */
  const say = (text, tone) => redraw(text, () => [badge(text, tone)]);

  /** @param {AbortSignal} signal */
  async function follow(signal) {
    for (let wait = 0, failures = 0; !signal.aborted; ) {
      try {
        const page = await read(`after=${cursor}&wait=${wait}`, signal);
        cursor = Math.max(cursor, page.next_cursor);
        if (!signal.aborted) say(page.ended ? "Ended" : "Live", page.ended ? "" : "good");
        [wait, failures] = [page.has_more ? 0 : waitSeconds, 0];
        // A stack that ignores wait= is not read in a tight loop.
        if (page.events.length === 0) await sleep(500);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof Refusal && error.status < 500 && error.status !== 429) {
          over = true;
          say("Ended");
          return ended(error);
        }
        say(`Reconnecting. ${error instanceof Refusal ? explain(error) : "The server could not be reached."}`, "warn");
        wait = 0;
        await sleep(Math.min(longestRetryMillis, 1000 * 2 ** failures++));
      }
    }
  }

  function resume() {
    until = Date.now() + watchMillis;
    refresh();
  }

  function refresh() {
    reading.abort();
    if (over) return;
    if (Date.now() >= until) return redraw("lapsed", () => [badge("Paused after 30 minutes", "warn"), form("Resume", resume)]);
    if (document.hidden) return say("Paused while this tab is hidden");
    reading = new AbortController();
    follow(reading.signal);
  }

  document.addEventListener("visibilitychange", refresh);
  // A timer stands still while a computer sleeps, so the clock is read instead.
  setInterval(() => Date.now() >= until && refresh(), 1000);
  refresh();
  return { status, refresh: resume };
}

/** @param {number} millis */
const sleep = (millis) => new Promise((resolve) => setTimeout(resolve, millis));
