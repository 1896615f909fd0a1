// Holds what the stream has said, and draws the page from it.

/** @import { Agent, Counts, Frame, Group } from "./types.js" */
import { Address } from "./address.js";
import { dismiss, follow, jump } from "./api.js";
import { Announcer, counted, drawAttention, newsOf } from "./attention.js";
import { Board } from "./board.js";
import { Commands } from "./commands.js";
import { Detail } from "./detail.js";
import { byId } from "./dom.js";
import { bindKeys } from "./keys.js";
import { needsUser } from "./parts.js";
import { RecapDialog } from "./recap.js";
import { Threads } from "./threads.js";
import { spanOf } from "./timeline.js";

/** @type {Map<string, Agent>} */
let agents = new Map();
/** @type {Group[]} */
let groups = [];
/** @type {Counts} */
let counts = {};
/** The server's time at the last frame with data, and why there has been none since. */
let asOf = 0;
let problem = "";
let scheduled = false;
/** The agent whose row has the focus. No update hides it, or keys would act on another. */
let held = "";
/** The agent that the URL opens, until the first frame. */
let wanted = "";
/** The agent to which a count last led. */
let led = "";

const filter = byId("filter", HTMLInputElement);
const range = byId("range", HTMLSelectElement);
const ended = byId("ended", HTMLInputElement);
const announcer = new Announcer();
const threads = new Threads(redraw);
const commands = new Commands(redraw, (agent, why) => {
	if (agent.id !== detail.agent?.id) announcer.say([why], true);
});
const detail = new Detail(redraw, commands);
const board = new Board(redraw, (id) => act("open", id));
const address = new Address(currentPlace, goTo);
const recap = new RecapDialog(
	(change) => address.go(change),
	() => address.amend(),
);

/** @param {Frame} frame */
function onFrame(frame) {
	if (frame.problem) return onLost(frame.problem);
	if (problem) announcer.say(["Live again."], true);
	for (const agent of frame.changed ?? []) {
		if (asOf) announcer.say(newsOf(agents.get(agent.id), agent), needsUser(agent));
		agents.set(agent.id, agent);
	}
	groups = frame.groups ?? [];
	counts = frame.counts ?? {};
	const listed = new Set(groups.flatMap((group) => group.ids));
	held = board.focused;
	// Its pane says that it is gone, and takes the keys that were meant for it.
	if (held && !listed.has(held)) act("open", held);
	agents = new Map([...agents].filter(([id]) => listed.has(id)));
	if (wanted) open(wanted);
	byId("show-recap", HTMLElement).hidden = !frame.recaps;
	// After a gap the history may be another daemon's, with other numbers.
	threads.keep(problem ? new Set() : listed);
	[asOf, problem] = [frame.now, ""];
	drawAttention([...agents.values()], counts, problem, asOf);
	redraw();
}

/** @param {string} why */
function onLost(why) {
	if (!problem) announcer.say([`Reconnecting: ${why}.`], true);
	problem = why;
	drawAttention([...agents.values()], counts, problem, asOf);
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
	const latest = agents.get(openId ?? "");
	board.draw(sections, spanOf(shown, asOf, Number(range.value)), { threads, commands }, openId);
	detail.draw(latest, threads.get(openId ?? ""), asOf);
	byId("none", HTMLElement).hidden = agents.size > 0 || !asOf || problem !== "";
	byId("no-match", HTMLElement).hidden = agents.size === 0 || shown.length > 0;
	if (!problem) threads.refresh(lookUp([...board.visible]), latest);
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
	if (agent.id === held && held === board.focused) return true;
	if (agent.endedAt && !agent.yourTurn && !ended.checked) return false;
	const words = filter.value.toLowerCase().match(/\S+/g);
	if (!words) return true;
	const facts = (agent.facts ?? []).map((fact) => fact.text);
	const said = (agent.card?.fields ?? []).map((field) => field.value);
	const { id, name, label, title, detail: rest, state, row, about } = agent;
	const all = [group.name, group.host, id, name, label, title, rest, state, row, about, ...facts, ...said];
	const text = all.join(" ").toLowerCase();
	return words.every((word) => text.includes(word));
}

/** @returns {import("./address.js").Place} */
function currentPlace() {
	return {
		filter: filter.value,
		range: range.value === "0" ? "" : range.value,
		ended: ended.checked ? "" : "hidden",
		top: board.top,
		agent: detail.agent?.id ?? wanted,
		recap: recap.since ? String(recap.since) : "",
	};
}

/** @param {import("./address.js").Place} place */
function goTo(place) {
	filter.value = place.filter;
	range.value = place.range;
	range.value ||= "0";
	ended.checked = place.ended !== "hidden";
	held = "";
	board.top = place.top;
	if (asOf) open(place.agent);
	else wanted = place.agent;
	recap.show(Number(place.recap));
}

/** @param {string} id of no agent to close the pane */
function open(id) {
	wanted = "";
	detail.show(agents.get(id));
	if (!detail.agent) return;
	board.cursor = id;
	detail.focus();
}

/**
 * @param {import("./keys.js").Verb} verb
 * @param {string} [id] by default the focused agent, else the open one, else the one at the cursor
 */
function act(verb, id = board.focused || (detail.agent?.id ?? board.cursor)) {
	const agent = agents.get(id) ?? (id === detail.agent?.id ? detail.agent : undefined);
	if (!agent) return;
	if (verb === "jump") return commands.run(agent, "jump to", () => jump(id));
	if (verb === "dismiss") return commands.run(agent, "dismiss", () => dismiss(id));
	board.cursor = id;
	address.go(() => detail.show(agent));
	draw();
	detail.focus();
	return verb === "open" ? undefined : detail[verb]();
}

/** @param {number} rows */
function move(rows) {
	board.move(rows);
	if (detail.agent) detail.show(agents.get(board.cursor) ?? detail.agent);
	address.amend();
}

function back() {
	address.go(() => detail.show(undefined));
	board.focus();
}

/**
 * Goes to the next agent of a count, and clears whatever hides it.
 * @param {string[]} kinds of count
 */
function lead(kinds) {
	const all = groups.flatMap((group) => lookUp(group.ids).map((agent) => ({ agent, group })));
	const found = kinds.flatMap((kind) => all.filter(({ agent }) => counted[kind]?.(agent)));
	const next = found[(found.findIndex(({ agent }) => agent.id === (board.focused || led)) + 1) % found.length];
	if (!next) return;
	led = next.agent.id;
	address.go(() => {
		if (!isShown(next.agent, next.group)) filter.value = "";
		detail.show(undefined);
	});
	board.cursor = led;
	draw();
	board.focus("center");
}

byId("controls", HTMLElement).addEventListener("input", () => {
	held = "";
	address.amend();
	draw();
});
byId("board", HTMLElement).addEventListener("scroll", () => address.amend());
byId("close", HTMLElement).addEventListener("click", back);
document.addEventListener("click", ({ target }) => {
	const { count, verb, agent } = target instanceof HTMLElement ? target.dataset : {};
	if (count) lead([count]);
	if (verb === "jump" || verb === "dismiss") act(verb, agent);
});
bindKeys({ move, act, back, next: () => lead(["needed", "turn"]) });
goTo(address.read());
follow(onFrame, onLost);
