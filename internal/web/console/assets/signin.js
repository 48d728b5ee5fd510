import { explain, refused, request, send } from "./api.js";
import { fill, h, show } from "./dom.js";
import { field, form, keyInput } from "./form.js";

const signInPath = "/api/sign-in";

/**
 * Waits until the browser is signed in with a role.
 * @param {"owner" | "moderator"} role
 * @param {string} label Of the button.
 * @returns {Promise<Account>}
 */
export async function signedIn(role, label) {
  // A link pasted into an open tab changes only the fragment.
  addEventListener("hashchange", () => location.reload());
  let notice = await redeemLink();
  /** @type {Account | null} */
  let account = (await request(signInPath)).account;
  for (;;) {
    if (account) {
      drawHeader(account);
      if (can(account, role)) return account;
      notice = `The account ${account.name} has the role ${account.role}, and this page needs the role ${role}.`;
    }
    account = await askForKey(label, notice);
  }
}

/**
 * @param {Account} account
 * @param {string | undefined} role
 */
const can = (account, role) => account.role === role || account.role === "admin";

/** @returns {Promise<string>} Why the link in the address did not work. */
async function redeemLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return "";
  history.replaceState(null, "", location.pathname + location.search);
  return send("POST", signInPath, { token }).then(() => "", explain);
}

/**
 * @param {string} label
 * @param {string} notice
 * @returns {Promise<Account>}
 */
function askForKey(label, notice) {
  return new Promise((resolve) => {
    const key = keyInput();
    const submit = async () => {
      try {
        resolve((await send("POST", signInPath, { key: key.value })).account);
      } catch (error) {
        throw refused(error, 401) ? new Error("No account has this key. An account key starts with parley_key_.") : error;
      }
    };
    show(
      h(
        "section",
        "card entry",
        h("h1", {}, "Sign in"),
        notice && h("p", { class: "error", role: "alert" }, notice),
        form(label, submit, field("Account key", key)),
        h("p", "soft", "Or run ", h("code", {}, "parley login"), " for a one-time link."),
      ),
    );
    key.focus();
  });
}

/** @param {Account} account */
function drawHeader(account) {
  for (const link of document.querySelectorAll("a")) {
    if (link.dataset.role) link.hidden = !can(account, link.dataset.role);
  }
  const signOut = form("Sign out", () => send("DELETE", signInPath).then(() => location.reload()));
  fill(/** @type {Element} */ (document.getElementById("account")), h("span", "soft", account.name), signOut);
}
