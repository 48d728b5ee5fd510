// What is published and what stays private have a form each, so that no setting can send one as the other.

import { mutator, Refusal } from "./api.js";
import { h } from "./dom.js";
import { check, checkbox, field, form, offer, select } from "./form.js";

const stages = ["discovery", "qualification", "proposal", "decline"];

/**
 * @param {Session} session
 * @returns {[id: string, label: string][]}
 */
const liveGuests = (session) =>
  session.participants.filter((guest) => guest.presence !== "ended").map(({ id, name }) => [id, `${name} (${id})`]);

/**
 * @param {SessionContext} context
 * @returns {SessionPart}
 */
export function replyForm({ path, refresh }) {
  const text = h("textarea", { rows: 4, required: true, dir: "auto" });
  const recipient = h("select", { required: true });
  const stage = select(stages.map((name) => [name, name]));
  const override = checkbox();
  const overriding = check("Publish this text despite the guard", override);
  const mutate = mutator();
  /** @param {boolean} offered */
  const offerOverride = (offered) => {
    overriding.hidden = !offered;
    override.checked = false;
  };
  offerOverride(false);
  text.addEventListener("input", () => offerOverride(false));

  async function publish() {
    try {
      await mutate("POST", `${path}/participants/${recipient.value}/messages`, {
        text: text.value,
        stage: stage.value,
        override_guard: override.checked,
      });
    } catch (error) {
      if (error instanceof Refusal && error.code === "PUBLICATION_GUARD") offerOverride(true);
      throw error;
    }
    text.value = "";
    offerOverride(false);
    refresh();
  }

  const node = h(
    "section",
    "card published",
    h("h2", {}, "Publish a reply"),
    form(
      "Publish to guest",
      publish,
      field("Reply", text, "The guest and its viewers will read this. It is nonbinding."),
      h("div", "pair tight", field("To", recipient), field("Stage", stage)),
      overriding,
    ),
  );
  return {
    node,
    update(session) {
      offer(recipient, liveGuests(session));
      node.hidden = recipient.length === 0 && text.value === "";
    },
  };
}

/**
 * @param {SessionContext} context
 * @param {boolean} hasAgent
 * @returns {SessionPart}
 */
export function privateForm({ path, refresh }, hasAgent) {
  const text = h("textarea", { rows: 4, required: true, dir: "auto" });
  const kind = select([
    ["steering", "Steering"],
    ["assessment", "Assessment"],
  ]);
  if (hasAgent) kind.append(h("option", { value: "turn" }, "Private turn"));
  const about = h("select");
  const aboutField = field("About", about);
  const mutate = mutator();
  // A turn about one guest could publish to it, which this form never does.
  kind.addEventListener("change", () => {
    aboutField.hidden = kind.value === "turn";
  });

  async function save() {
    if (kind.value === "turn") await mutate("POST", `${path}/turns`, { text: text.value });
    else if (about.selectedIndex < 0) throw new Error("That guest's invitation has ended. Choose whom this note is about.");
    else await mutate("POST", `${path}/notes`, { text: text.value, kind: kind.value, participant_id: about.value || undefined });
    text.value = "";
    refresh();
  }

  const node = h(
    "section",
    "card private",
    h("h2", {}, "Write in private"),
    form(
      "Keep private",
      save,
      field("Private text", text, "Only you and your agent read this. A private turn asks the agent now."),
      h("div", "pair tight", field("Kind", kind), aboutField),
    ),
  );
  return {
    node,
    update(session) {
      offer(about, [["", "Every guest"], ...liveGuests(session)]);
      node.hidden = session.status === "closed" && text.value === "";
    },
  };
}
