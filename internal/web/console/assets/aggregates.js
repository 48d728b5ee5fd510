import { refused, request } from "./api.js";
import { card, h, row, table } from "./dom.js";
import { count, words } from "./format.js";

/** @type {[field: "published" | "in_progress" | "expired_before_publication", label: string][]} */
const outcomes = [
  ["published", "Published"],
  ["in_progress", "In progress"],
  ["expired_before_publication", "Expired"],
];

/** The composers' monthly outcomes, as a chart and a table. */
export async function aggregates() {
  /** @type {{cohorts: Cohort[], minimum_cohort_size: number} | null} */
  const found = await request("/admin/api/composer-analytics").catch((error) => (refused(error, 401) ? null : Promise.reject(error)));
  if (!found) return h("p", {}, "This account may not read composer aggregates.");
  const { cohorts, minimum_cohort_size: minimum } = found;
  const note = h("p", "soft", `A cohort is left out while any of its counts is between 1 and ${minimum - 1}.`);
  if (cohorts.length === 0) return card("No cohort is large enough to show", note);

  const largest = Math.max(...cohorts.map((cohort) => cohort.run_count));
  const legend = h("p", "line", ...outcomes.flatMap(([, label], i) => [h("span", `swatch series${i}`), label]));
  const headings = ["Month", "Task", "Composer", "Runs", ...outcomes.map(([, label]) => label), "Expired links"];
  const rows = cohorts.map((cohort) => {
    const counts = [cohort.run_count, ...outcomes.map(([name]) => cohort[name]), cohort.arm_capability_expiry_attempts];
    return row(headings, [cohort.cohort_month, words(cohort.task_class), cohort.condition_id, ...counts.map((n) => n.toLocaleString())]);
  });
  return h(
    "div",
    {},
    card("Runs by outcome", legend, ...cohorts.map((cohort) => bar(cohort, largest)), note),
    table("Composer aggregates", headings, h("tbody", {}, ...rows)),
  );
}

/**
 * @param {Cohort} cohort
 * @param {number} largest
 */
function bar(cohort, largest) {
  const segments = outcomes.map(([name], i) => {
    const segment = h("span", `series${i}`);
    segment.style.width = `${(100 * cohort[name]) / largest}%`;
    return segment;
  });
  const reading = outcomes.map(([name, label]) => `${label}: ${cohort[name]}`).join(", ");
  return h(
    "div",
    {},
    h("small", {}, [cohort.cohort_month, words(cohort.task_class), cohort.condition_id, count(cohort.run_count, "run")].join(" · ")),
    h("div", { class: "bar", role: "img", "aria-label": reading }, ...segments),
  );
}
