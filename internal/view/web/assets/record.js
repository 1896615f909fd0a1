// An agent's past, in the detail pane: steps, timeline, time by phase and thread.

/** @import { Pager } from "./pager.js" */
/** @import { Agent, Failure, Share, Table } from "./types.js" */
/** @import { Known } from "./threads.js" */
import { clock, day, h, when } from "./dom.js";
import { lane, lifeOf } from "./timeline.js";

/**
 * @param {Agent} agent
 * @param {Known | undefined} thread
 * @param {number} now
 * @param {Pager} pager
 */
export function record(agent, thread, now, pager) {
	if (!thread) return [];
	return [
		thread.steps && section(thread.steps.later ? "Steps of a later run" : "Steps", ...steps(thread.steps)),
		section("Timeline", ...timeline(agent, thread, now)),
		thread.shares.length > 0 && section("Time by phase", ...shares(thread.shares)),
		section("Thread", thread.problem && h("p", { class: "problem" }, thread.problem), ...pager.draw(thread)),
	];
}

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} content
 */
function section(title, ...content) {
	return h("section", { "data-key": title }, h("h3", {}, title), ...content);
}

/** @param {Table} table */
function steps(table) {
	const file = h("p", { class: "about" }, table.omitted ? `${table.omitted} more rows in ${table.file}` : table.file);
	if (table.problem) return [h("p", { class: "problem" }, table.problem), file];
	const head = ["#", "Step", "Status", "Took"].map((title) => h("th", { scope: "col" }, title));
	const rows = table.rows.map((step) =>
		h(
			"tr",
			{ class: !step.number && "sub", "data-status": step.status },
			h("td", {}, step.number),
			h("td", { dir: "auto" }, step.name, step.notes && h("small", {}, step.notes)),
			h("td", {}, step.status.toLowerCase().replaceAll("_", " ")),
			h("td", {}, step.time),
		),
	);
	return [
		h("p", { class: table.later ? "run later" : "run" }, whose(table)),
		h("table", {}, h("thead", { class: "unseen" }, h("tr", {}, ...head)), h("tbody", {}, ...rows)),
		...(table.errors ?? []).map(failure),
		file,
	];
}

/** @param {Table} table */
function whose({ later, owner, startedAt }) {
	const begun = startedAt ? `, begun ${when(startedAt)}` : "";
	if (!later) return `This agent's run${begun}.`;
	return `Not this agent's. Its file now holds ${owner ? `the run of “${owner}”` : "a later run"}${begun}.`;
}

/** @param {Failure} row */
function failure({ at, step, error, recovery }) {
	return h(
		"div",
		{ class: "failure" },
		h("p", { class: "about" }, ["Error", step, at && when(at)].filter(Boolean).join(" · ")),
		h("p", { class: "problem", dir: "auto" }, error),
		recovery && h("p", { dir: "auto" }, `Recovery: ${recovery}`),
	);
}

/**
 * @param {Agent} agent
 * @param {Known} thread
 * @param {number} now
 */
function timeline(agent, { entries, earlier, outline }, now) {
	const all = outline?.entries.concat(entries) ?? entries;
	const span = lifeOf(agent, all, now);
	/** @param {number} time */
	const end = (time) => h("time", {}, `${day(time)}, ${clock(time)}`);
	const last = span.live ? h("time", {}, "now") : end(span.end);
	const drawn = lane(agent, all, span, earlier && !outline?.whole && "Reading earlier entries…");
	return [drawn, h("p", { class: "ends about" }, end(span.end - span.length), last)];
}

/** @param {Share[]} all */
function shares(all) {
	const parts = all.map(({ phase, ms }) => h("i", { "data-phase": phase, style: `flex: ${ms}` }));
	const items = all.map(({ phase, name, time }) =>
		h("li", {}, h("i", { class: "swatch", "data-phase": phase }), `${name} `, h("b", {}, time)),
	);
	return [h("div", { class: "shares", "aria-hidden": "true" }, ...parts), h("ul", { class: "key" }, ...items)];
}
