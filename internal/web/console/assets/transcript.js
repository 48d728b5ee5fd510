import { badge, h, named } from "./dom.js";
import { time, words } from "./format.js";

/** @type {Record<string, string>} */
const authorKinds = { external_agent: "guest agent", agent: "host agent", human: "host" };
/** @type {Record<string, string>} */
const privateKinds = { prompt: "prompt to your agent", draft: "your agent's answer", held: "reply held for review" };

/**
 * A list of events that stays at its end unless the reader has scrolled away.
 * @param {string} whenEmpty
 */
export function transcript(whenEmpty) {
  const list = h("div", { class: "events", "data-empty": whenEmpty });
  let last = 0;
  return {
    node: h("div", { class: "transcript", role: "log", "aria-label": "Conversation", tabindex: 0 }, list),
    /**
     * @param {RoomEvent[]} events Those that it has already are left out.
     * @param {boolean} [shared] Guests read the session's chat and tasks.
     */
    add(events, shared = false) {
      list.append(...events.filter((event) => event.seq > last).map((event) => entry(event, shared)));
      last = Math.max(last, ...events.map((event) => event.seq));
    },
  };
}

/**
 * @param {RoomEvent} event
 * @param {boolean} shared
 */
function entry(event, shared) {
  if (event.kind === "notice") return h("p", "notice", named(event.text), " ", time(event.at));
  const [side, ...labels] = audience(event, shared);
  return h(
    "article",
    `event ${side}`,
    h("header", {}, h("b", {}, named(event.author.name || "The host")), h("span", {}, authorKinds[event.author.kind]), ...labels),
    h("div", "text", event.text),
    event.step && h("div", "text soft", `Step: ${event.step}`),
    h("small", {}, `#${event.seq} · `, time(event.at), !!event.in_reply_to && ` · answers #${event.in_reply_to}`),
  );
}

/**
 * Says in words who can read an event. A kind that is not known to be shared is private.
 * @param {RoomEvent} event
 * @param {boolean} shared
 * @returns {[side: string, ...labels: Child[]]}
 */
function audience(event, shared) {
  if (event.kind === "message") {
    return [
      "guest",
      event.message_kind === "update" && badge("update"),
      event.state && event.state !== "idle" && badge(words(event.state)),
    ];
  }
  if (event.kind === "publication") {
    return [
      "published",
      h("span", "badge solid", "Published to ", named(event.recipient?.name ?? "")),
      badge(event.stage),
      badge("nonbinding"),
    ];
  }
  if (shared && (event.kind === "chat" || event.kind === "task"))
    return ["published", badge("Shared with guests", "solid"), badge(event.kind)];
  return ["private", badge("Private: only you", "solid"), badge(privateKinds[event.kind] ?? event.kind)];
}

/** @param {string} presence */
export function presenceBadge(presence) {
  const tone = { connected: "good", disconnected: "warn", outcome_unknown: "warn" }[presence];
  return badge(presence === "never_seen" ? "not seen yet" : words(presence), tone);
}
