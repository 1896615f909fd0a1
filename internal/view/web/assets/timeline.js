// Draws the lanes, which share one axis.

/** @import { Agent, Entry } from "./types.js" */
import { clock, day, h, svg, when } from "./dom.js";

/** @typedef {{ end: number, length: number, live: boolean }} Span */

const minute = 60_000;
/** The round intervals between ticks, in seconds. */
const intervals = [3, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600];
const ticks = 5;
/** A lane's own units, and so the finest thing that it draws. */
const width = 1000;
const marked = new Set(["remind", "report", "notable", "command"]);
const blank = new Set(["idle", "stale", "done", "failed", "cancelled", "lost"]);

/**
 * The time to show. It fits the agents at work or, once none is, ends where the last one did.
 * @param {Agent[]} agents
 * @param {number} now
 * @param {number} minutes the user's choice, or 0 to fit
 * @returns {Span}
 */
export function spanOf(agents, now, minutes) {
	if (minutes) return { end: now, length: minutes * minute, live: true };
	const working = agents.filter((a) => !blank.has(a.state));
	const live = agents.length === 0 || agents.some((a) => !a.endedAt);
	const end = live ? now : Math.max(...agents.map((a) => a.endedAt));
	const start = Math.min(end, ...(working.length > 0 ? working : agents).map((a) => a.startedAt || end));
	const lengths = intervals.map((seconds) => seconds * 1000 * ticks);
	return { end, length: lengths.find((length) => length >= end - start) ?? Math.max(...lengths), live };
}

/**
 * An agent's own time, from the first that is known of it.
 * @param {Agent} agent
 * @param {Entry[]} entries
 * @param {number} now
 * @returns {Span}
 */
export function lifeOf(agent, entries, now) {
	const end = agent.endedAt || now;
	const start = Math.min(agent.startedAt || end, entries[0]?.at || end);
	return { end, length: Math.max(1, end - start), live: !agent.endedAt };
}

/**
 * The entries that a lane of them all could tell apart: of each short while, the last
 * phase and the last mark of each kind. The first stays, as the lane's start.
 * @param {Entry[]} entries
 */
export function thin(entries) {
	const [first, ...rest] = entries;
	if (!first) return [];
	const length = rest.reduce((latest, { at }) => Math.max(latest, at), first.at + 1) - first.at;
	// A power of two, so that thinning again with more entries only merges whole whiles.
	const step = 2 ** Math.floor(Math.log2(length / width));
	const kept = rest.filter((e) => e.phase || marked.has(e.kind));
	const last = new Map(kept.map((e) => [`${e.kind} ${Math.floor(e.at / step)}`, e]));
	return [first, ...last.values()].sort((a, b) => a.seq - b.seq);
}

/** @param {Span} span */
export function axis(span) {
	const labels = Array.from({ length: ticks }, (_, i) =>
		h("span", {}, `−${round((span.length * (ticks - i)) / ticks)}`),
	);
	return [...labels, h("span", {}, span.live ? "now" : when(span.end))];
}

/** @param {number} ms */
function round(ms) {
	const seconds = Math.round(ms / 1000);
	const parts = [`${Math.floor(seconds / 3600)}h`, `${Math.floor(seconds / 60) % 60}m`, `${seconds % 60}s`];
	return parts.filter((part) => !part.startsWith("0")).join("");
}

/**
 * The thread says the same in words, so a lane is hidden from screen readers.
 * @param {Agent} agent
 * @param {Entry[]} entries
 * @param {Span} span
 * @param {string | false} [unread] what to say of the time before the entries, if it has others
 */
export function lane(agent, entries, span, unread) {
	/** @param {number} time */
	const x = (time) => Math.round(Math.min(1, Math.max(0, 1 - (span.end - time) / span.length)) * width);
	if (agent.endedAt && agent.endedAt < span.end - span.length) {
		return h("div", { class: "lane past" }, `ended ${day(agent.endedAt)}, ${clock(agent.endedAt)}`);
	}
	const changes = entries.flatMap(({ at, phase }) => (phase ? { at, phase } : []));
	// The stream runs ahead of the thread, and some sources have no threads.
	const last = changes.at(-1);
	if (last?.phase !== agent.phase) {
		changes.push({ at: Math.max(last?.at ?? 0, agent.since || agent.endedAt), phase: agent.phase });
	}

	// One path for each phase keeps thousands of changes cheap.
	/** @type {Map<string, string>} */
	const paths = new Map();
	changes.forEach(({ at, phase }, i) => {
		const [from, to] = [x(at), x(changes[i + 1]?.at ?? span.end)];
		if (at && to > from && !blank.has(phase)) paths.set(phase, `${paths.get(phase) ?? ""}M${from} 0H${to}V1H${from}z`);
	});

	/** @type {Map<string, Entry>} */
	const marks = new Map();
	for (const entry of entries) {
		if (marked.has(entry.kind) && x(entry.at) > 0) marks.set(`${entry.kind} ${Math.round(x(entry.at) / 10)}`, entry);
	}
	const gap = (100 * x(changes[0]?.at ?? 0)) / width;
	return h(
		"div",
		{ class: "lane", "aria-hidden": "true" },
		unread && gap > 0 && h("span", { class: "unread", style: `width: ${gap}%`, title: unread }, unread),
		svg(
			"svg",
			{ viewBox: `0 0 ${width} 1`, preserveAspectRatio: "none" },
			...[...paths].map(([phase, d]) => svg("path", { d, "data-phase": phase }, svg("title", {}, phase))),
		),
		...[...marks.values()].map((entry) =>
			h("i", {
				class: "mark",
				"data-kind": entry.kind,
				style: `left: ${(100 * x(entry.at)) / width}%`,
				title: `${when(entry.at)}  ${entry.text ?? entry.card?.fields[0]?.value ?? ""}`,
			}),
		),
	);
}
