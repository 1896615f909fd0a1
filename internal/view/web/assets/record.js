// An agent's past, in the detail pane: time by phase, steps and thread.

/** @import { Entry, Share, Table } from "./types.js" */
/** @import { Known } from "./threads.js" */
import { clock, h } from "./dom.js";
import { quote } from "./parts.js";

/**
 * @param {Known | undefined} thread
 * @param {number} limit on the entries listed
 */
export function record(thread, limit) {
	if (!thread) return [];
	return [
		thread.steps && section("Steps", ...steps(thread.steps)),
		thread.shares.length > 0 && section("Time by phase", ...shares(thread.shares)),
		section(
			"Thread",
			thread.problem && h("p", { class: "problem" }, thread.problem),
			...entries(thread.entries, limit),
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
	return [h("table", {}, h("thead", { class: "unseen" }, h("tr", {}, ...head)), h("tbody", {}, ...rows)), file];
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
 * @param {Entry[]} all
 * @param {number} limit
 */
function entries(all, limit) {
	// A call is recorded when it ends, and dated by its start.
	const newest = all.filter((e) => e.text || e.card).sort((a, b) => b.at - a.at || b.seq - a.seq);
	const items = newest
		.slice(0, limit)
		.map((e) =>
			h(
				"li",
				{ "data-key": e.seq, "data-kind": e.kind },
				h("time", { title: new Date(e.at).toDateString() }, clock(e.at)),
				e.card ? quote(e.card) : h("span", {}, e.text),
			),
		);
	return [
		h("ol", { class: "thread", reversed: "", "data-key": "entries" }, ...items),
		newest.length > limit && h("button", { id: "earlier", type: "button", "data-key": "earlier" }, "Show earlier"),
	];
}
