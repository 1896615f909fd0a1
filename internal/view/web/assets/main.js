// Holds what the stream has said, and draws the page from it.

/** @import { Agent, Frame, Group } from "./types.js" */
import { follow } from "./api.js";
import { Announcer, drawAttention, newsOf } from "./attention.js";
import { Board } from "./board.js";
import { Detail } from "./detail.js";
import { byId } from "./dom.js";
import { bindKeys } from "./keys.js";
import { needsUser } from "./parts.js";
import { Threads } from "./threads.js";
import { spanOf } from "./timeline.js";

/** @type {Map<string, Agent>} */
let agents = new Map();
/** @type {Group[]} */
let groups = [];
/** The server's time at the last frame with data, and why there has been none since. */
let asOf = 0;
let problem = "";
let scheduled = false;

const filter = byId("filter", HTMLInputElement);
const range = byId("range", HTMLSelectElement);
const ended = byId("ended", HTMLInputElement);
const announcer = new Announcer();
const threads = new Threads(redraw);
const detail = new Detail(redraw);
const board = new Board(redraw, (id) => act("open", id));

/** @param {Frame} frame */
function onFrame(frame) {
	if (frame.problem) return onLost(frame.problem);
	if (problem) announcer.say(["Live again."], true);
	for (const agent of frame.changed ?? []) {
		if (asOf) announcer.say(newsOf(agents.get(agent.id), agent), needsUser(agent));
		agents.set(agent.id, agent);
	}
	groups = frame.groups ?? [];
	const listed = new Set(groups.flatMap((group) => group.ids));
	agents = new Map([...agents].filter(([id]) => listed.has(id)));
	// After a gap the history may be another daemon's, with other numbers.
	threads.keep(problem ? new Set() : listed);
	[asOf, problem] = [frame.now, ""];
	drawAttention([...agents.values()], problem, asOf);
	redraw();
}

/** @param {string} why */
function onLost(why) {
	if (!problem) announcer.say([`Reconnecting: ${why}.`], true);
	problem = why;
	drawAttention([...agents.values()], problem, asOf);
	redraw();
}

/** A hidden tab gets no animation frames, and so draws and fetches nothing. */
function redraw() {
	if (scheduled) return;
	scheduled = true;
	requestAnimationFrame(() => {
		scheduled = false;
		draw();
	});
}

function draw() {
	const sections = groups
		.map((group) => ({ group, agents: lookUp(group.ids).filter((agent) => isShown(agent, group)) }))
		.filter((section) => section.agents.length > 0);
	const shown = sections.flatMap((section) => section.agents);
	const openId = detail.agent?.id;
	const open = agents.get(openId ?? "");
	board.draw(sections, spanOf(shown, asOf, Number(range.value)), threads, openId);
	detail.draw(open, threads.get(openId ?? ""));
	byId("none", HTMLElement).hidden = agents.size > 0 || !asOf || problem !== "";
	byId("no-match", HTMLElement).hidden = agents.size === 0 || shown.length > 0;
	if (!problem) threads.refresh(lookUp([...board.visible]), open);
}

/** @param {string[]} ids */
function lookUp(ids) {
	return ids.flatMap((id) => agents.get(id) ?? []);
}

/**
 * @param {Agent} agent
 * @param {Group} group
 */
function isShown(agent, group) {
	if (agent.endedAt && !ended.checked) return false;
	const words = filter.value.toLowerCase().match(/\S+/g);
	if (!words) return true;
	const facts = (agent.facts ?? []).map((fact) => fact.text);
	const said = (agent.card?.fields ?? []).map((field) => field.value);
	const { id, name, label, state, row, about } = agent;
	const text = [group.name, group.host, id, name, label, state, row, about, ...facts, ...said].join(" ").toLowerCase();
	return words.every((word) => text.includes(word));
}

/**
 * @param {import("./keys.js").Verb} verb
 * @param {string} [id] by default the open agent, or else the one at the cursor
 */
function act(verb, id = detail.agent?.id ?? board.cursor) {
	const agent = agents.get(id);
	if (!agent) return;
	board.cursor = id;
	detail.show(agent);
	draw();
	detail.focus();
	if (verb !== "open") detail[verb]();
}

/** @param {number} rows */
function move(rows) {
	board.move(rows);
	if (detail.agent) detail.show(agents.get(board.cursor) ?? detail.agent);
}

function back() {
	detail.show(undefined);
	board.focus();
}

byId("controls", HTMLElement).addEventListener("input", redraw);
byId("close", HTMLElement).addEventListener("click", back);
bindKeys({ move, act, back });
follow(onFrame, onLost);
