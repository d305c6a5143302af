// Writes SQL and runs it. There is one such page, which keeps its state while others are shown.

/** @import {Job} from "./resources.js" */
import { cancel, finished, startQuery } from "./api.js";
import { fill, h, route } from "./dom.js";
import { Editor } from "./editor.js";
import { refreshExplorer } from "./explorer.js";
import { bytes } from "./format.js";
import { outputPanels } from "./job_output.js";
import { jobLink, summary } from "./job_text.js";
import { currentProject } from "./projects.js";
import { button, messageOf, note, problem, tabs } from "./widgets.js";

const DRY_RUN_PAUSE_MS = 350;

const editor = new Editor(localStorage.getItem("sql") ?? "", edited, run);
const estimate = h("span", { class: "estimate", role: "status" });
const runButton = button("Run", run, "primary");
const cancelButton = button("Cancel", () => running && cancel(running).catch(fail));
const output = h("section", { class: "stack", "aria-label": "Result" }, note("Results appear here."));
const page = h(
  "div",
  { class: "stack" },
  h("h1", { class: "unseen" }, "Query"),
  editor.element,
  h("div", { class: "toolbar" }, runButton, cancelButton, h("kbd", {}, "Ctrl+Enter"), estimate),
  output,
);
cancelButton.hidden = true;

/** @type {Job | undefined} */
let running;
let dryRunTimer = 0;

function edited() {
  localStorage.setItem("sql", editor.text);
  clearTimeout(dryRunTimer);
  dryRunTimer = setTimeout(dryRun, DRY_RUN_PAUSE_MS);
}

async function dryRun() {
  const query = editor.text;
  let [words, error] = ["", ""];
  try {
    if (query.trim()) {
      const { statistics } = await startQuery(currentProject(), { query }, true);
      words = `This will process ${bytes(statistics.query?.totalBytesProcessed ?? 0)}`;
    }
  } catch (refusal) {
    words = error = messageOf(refusal);
  }
  if (query !== editor.text) return;
  estimate.textContent = estimate.title = words;
  estimate.classList.toggle("bad", error !== "");
  if (error) editor.mark(error);
}

/** @param {unknown} error */
function fail(error) {
  fill(output, problem(error));
}

/** @param {Job} job @param {string} query */
function showOutcome(job, query) {
  const error = job.status.errorResult?.message;
  if (query === editor.text) {
    editor.mark(error ?? "");
    if (error) editor.focus(error);
  }
  const panels = outputPanels(job);
  const status = h(
    "p",
    { class: "outcome", role: "status" },
    summary(job),
    " · ",
    jobLink(job, "Job details"),
  );
  const notices = (job.nearquery?.notices ?? []).map((text) => h("p", { class: "note" }, `Notice: ${text}`));
  fill(
    output,
    error && problem(error),
    status,
    ...notices,
    Object.values(panels).some(Boolean) && tabs(panels),
  );
}

async function run() {
  const query = editor.text;
  if (runButton.ariaDisabled === "true" || !query.trim()) return;
  clearTimeout(dryRunTimer);
  runButton.ariaDisabled = "true";
  try {
    await dryRun(); // now, as afterwards it would find the tables that the query has made
    running = await startQuery(currentProject(), { query });
    cancelButton.hidden = false;
    fill(output, h("p", { class: "note busy", role: "status" }, "Running…"));
    const job = await finished(running);
    showOutcome(job, query);
    if (job.statistics.query?.statementType !== "SELECT") refreshExplorer();
  } catch (error) {
    fail(error);
  }
  running = undefined;
  runButton.ariaDisabled = "false";
  cancelButton.hidden = true;
}

export function queryPage() {
  edited();
  requestAnimationFrame(() => editor.focus());
  return page;
}

/** A button that puts SQL in the editor, without running it. @param {string} label @param {string} sql */
export const editButton = (label, sql) =>
  button(label, () => {
    editor.text = sql;
    location.hash = route("query");
  });
