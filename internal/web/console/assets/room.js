// The conversation room's entry point.

import { listSessions, mutator, request, roomsPath, sessionPath, snapshot } from "./api.js";
import { demo } from "./demo.js";
import { dialogue } from "./dialogue.js";
import { badge, card, h, named, redrawing, show } from "./dom.js";
import { form } from "./form.js";
import { invitation } from "./invitation.js";
import { sessionList } from "./listing.js";
import { start } from "./page.js";
import { signedIn } from "./signin.js";
import { presenceBadge } from "./transcript.js";
import { watch } from "./watch.js";

const query = new URLSearchParams(location.search);

start(async () => {
  const { host, origin } = document.body.dataset;
  const sessionID = query.get("session");
  if (query.has("invite")) return invitation(origin || location.origin, sessionID);
  if (host && origin) return elsewhere(host, origin, sessionID);
  if (!sessionID && !query.has("owned")) return demo();
  await signedIn("owner", "Sign in to view your room");
  return sessionID ? ownedRoom(await snapshot(sessionID)) : ownedRooms();
});

/**
 * An account key never goes to another stack, so its owner is sent there.
 * @param {string} host
 * @param {string} origin
 * @param {string | null} session
 */
function elsewhere(host, origin, session) {
  const there = `${origin}${location.pathname}?${new URLSearchParams(session ? { session } : { owned: "1" })}`;
  show(
    h(
      "section",
      "card entry",
      h("h1", {}, `A room on ${host}`),
      h("p", {}, "This conversation is hosted by ", h("b", {}, origin), "."),
      h("p", {}, "Its owner: ", h("a", { href: there }, "sign in on that stack's own page"), "."),
      h("p", {}, "A peer or a viewer: ", h("a", { href: `?${query}&invite=1` }, "enter your invitation key"), "."),
    ),
  );
}

async function ownedRooms() {
  const rooms = await listSessions(roomsPath);
  const none = h("p", {}, "You have no rooms yet. Open a session in the ", h("a", { href: "/console" }, "console"), ", and place it here.");
  show(h("h1", {}, "Agent relationships"), rooms.length > 0 ? sessionList(rooms, location.pathname) : none);
}

/** @param {Session} session */
function ownedRoom(session) {
  const { session_id: id, participants } = session;
  const toConsole = h("p", {}, h("a", { href: `/console?${new URLSearchParams({ session: id })}` }, "Reply or steer in the console"));
  const peers = h(
    "ul",
    "plain",
    ...participants.map((peer) =>
      h(
        "li",
        "line",
        h("a", { href: `?${new URLSearchParams({ session: id, participant: peer.id })}` }, named(peer.name)),
        presenceBadge(peer.presence),
      ),
    ),
  );
  const guest = query.get("participant") ?? (participants.length === 1 ? participants[0].id : "");
  if (!participants.some((peer) => peer.id === guest)) {
    return show(
      h("h1", {}, named(session.title)),
      participants.length > 0 ? card("Choose a peer", peers) : h("p", {}, "Nobody has been invited yet."),
      toConsole,
    );
  }

  const replies = h("div");
  const redraw = redrawing(replies);
  const mutate = mutator();
  const pause = () => mutate("PUT", `${sessionPath(id)}/external-agent-wake`, { enabled: false }).then(refresh);
  const room = dialogue(
    named(session.title),
    card("Automatic replies", replies, toConsole),
    participants.length > 1 && card("Peers", peers),
  );
  const { status, refresh } = watch(
    async (cursor, signal) => {
      const page = await request(`${sessionPath(id)}/relationship-dialogue?participant_id=${encodeURIComponent(guest)}&${cursor}`, {
        signal,
      });
      room.draw(page);
      const { status, pause_detail } = (await snapshot(id, signal)).external_agent_wake;
      redraw(status, () => [
        h("p", "line", badge(status, status === "active" ? "good" : ""), pause_detail),
        status === "active" && form("Pause automatic replies", pause),
      ]);
      return { ...page, ended: page.participant.presence === "ended" };
    },
    (refusal) => (refusal.status === 401 ? location.reload() : room.end(refusal.message)),
  );
  room.heading.append(status);
}
