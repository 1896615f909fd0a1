// An agent's past, in the detail pane: steps, timeline, time by phase and thread.

/** @import { Agent, Entry, Failure, Share, Table } from "./types.js" */
/** @import { Known } from "./threads.js" */
import { clock, day, h, when } from "./dom.js";
import { quote } from "./parts.js";
import { lane, lifeOf } from "./timeline.js";

const pageSize = 100;

/**
 * @param {Agent} agent
 * @param {Known | undefined} thread
 * @param {number} now
 * @param {number} upTo how many entries lead up to the end of the page to list
 */
export function record(agent, thread, now, upTo) {
	if (!thread) return [];
	return [
		thread.steps && section(thread.steps.later ? "Steps of a later run" : "Steps", ...steps(thread.steps)),
		section("Timeline", ...timeline(agent, thread.entries, now)),
		thread.shares.length > 0 && section("Time by phase", ...shares(thread.shares)),
		section(
			"Thread",
			thread.problem && h("p", { class: "problem" }, thread.problem),
			thread.earlier && h("p", { class: "quiet" }, "Reading earlier entries…"),
			...entries(thread.entries, upTo),
		),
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
 * @param {Entry[]} all
 * @param {number} now
 */
function timeline(agent, all, now) {
	const span = lifeOf(agent, all, now);
	/** @param {number} time */
	const end = (time) => h("time", {}, `${day(time)}, ${clock(time)}`);
	const last = span.live ? h("time", {}, "now") : end(span.end);
	return [lane(agent, all, span), h("p", { class: "ends about" }, end(span.end - span.length), last)];
}

/** @param {Share[]} all */
function shares(all) {
	const parts = all.map(({ phase, ms }) => h("i", { "data-phase": phase, style: `flex: ${ms}` }));
	const items = all.map(({ phase, name, time }) =>
		h("li", {}, h("i", { class: "swatch", "data-phase": phase }), `${name} `, h("b", {}, time)),
	);
	return [h("div", { class: "shares", "aria-hidden": "true" }, ...parts), h("ul", { class: "key" }, ...items)];
}

/**
 * One page, newest first. Pages are counted from the oldest entry, so that new ones do not move them.
 * @param {Entry[]} all
 * @param {number} upTo
 */
function entries(all, upTo) {
	// A call is recorded when it ends, and dated by its start.
	const sorted = all.filter((e) => e.text || e.card).sort((a, b) => a.at - b.at || a.seq - b.seq);
	const end = Math.min(upTo, sorted.length);
	const start = Math.max(0, end - pageSize);
	const page = sorted.slice(start, end).reverse();
	const items = page.flatMap((e, i) => [
		(i === 0 || day(e.at) !== day(page[i - 1]?.at ?? 0)) && h("li", { class: "day", "data-key": day(e.at) }, day(e.at)),
		h(
			"li",
			{ "data-key": e.seq, "data-kind": e.failed ? "failed" : e.kind },
			h("time", {}, clock(e.at)),
			e.card ? quote(e.card) : h("span", {}, e.text),
		),
	]);
	return [
		sorted.length > pageSize && pager(start, end, sorted.length),
		h("ol", { class: "thread", reversed: "", "data-key": "entries" }, ...items),
	];
}

/**
 * @param {number} start
 * @param {number} end
 * @param {number} total
 */
function pager(start, end, total) {
	/** @type {(label: string, upTo: number, leads: boolean) => Element} */
	const button = (label, upTo, leads) =>
		h(
			"button",
			{ id: label.toLowerCase(), type: "button", "data-up-to": leads && upTo, "aria-disabled": !leads && "true" },
			label,
		);
	return h(
		"nav",
		{ class: "pager", "data-key": "pager", "aria-label": "Pages of the thread" },
		h("span", { class: "about" }, `Entries ${start + 1} to ${end} of ${total}`),
		button("Newest", Infinity, end < total),
		button("Later", end + pageSize < total ? end + pageSize : Infinity, end < total),
		button("Earlier", start, start > 0),
		button("Oldest", pageSize, start > 0),
	);
}
