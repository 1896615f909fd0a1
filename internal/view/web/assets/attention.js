// What the page tells someone who is not looking at the board: the tab, the
// counts, the stale notice and a screen reader's announcements.

/** @import { Agent, Counts } from "./types.js" */
import { url } from "./api.js";
import { byId, h, patch, when } from "./dom.js";
import { needsUser, notable } from "./parts.js";

const newsInterval = 2000;
const newsAtOnce = 3;

/**
 * Whom each count includes.
 * @type {Record<string, (agent: Agent) => boolean>}
 */
export const counted = {
	needed: needsUser,
	turn: (agent) => agent.yourTurn === true,
	signalled: (agent) => !agent.endedAt && notable(agent).length > 0,
	working: (agent) => agent.state === "running",
};

/**
 * @param {Agent[]} agents
 * @param {Counts} words
 * @param {string} problem why they are not current, or ""
 * @param {number} asOf
 */
export function drawAttention(agents, words, problem, asOf) {
	const among = (/** @type {string} */ count) => agents.filter((agent) => counted[count]?.(agent));
	const [needed, turn] = [among("needed"), among("turn")];
	const signalled = among("signalled").length;
	const counts = Object.entries({
		needed: words.needed,
		turn: words.turn,
		signalled: signalled > 0 && `${signalled} with ${signalled === 1 ? "a signal" : "signals"}`,
		working: words.working,
	}).filter(([, text]) => text);

	let title = counts[0]?.[1];
	if (turn.length === 1) title = `Your turn: ${turn[0]?.title}`;
	if (needed.length > 0)
		title = `(${needed.length}) ${needed.length === 1 ? `${needed[0]?.title} needs` : "agents need"} you`;
	if (problem) title = "Reconnecting";
	document.title = title ? `${title} · meanwhile` : "meanwhile";

	const [icon, href] = [byId("icon", HTMLLinkElement), url(needed.length > 0 ? "icon-needed.svg" : "icon.svg")];
	if (icon.href !== href) icon.href = href;

	patch(
		byId("counts", HTMLElement),
		...counts.map(([count, text]) =>
			h(
				"button",
				{ type: "button", class: count, "data-key": count, "data-count": count, title: "Go to the next" },
				text,
			),
		),
	);
	document.body.dataset.connection = problem ? "stale" : "live";
	patch(byId("connection", HTMLElement), problem ? "Reconnecting" : "Live");
	const stale = byId("stale", HTMLElement);
	stale.hidden = !problem;
	patch(stale, h("b", {}, asOf ? `Not updated since ${when(asOf)}` : "Not connected"), `: ${problem}.`);
}

/**
 * What has happened to an agent that is worth speaking. A phase or a timer never is.
 * @param {Agent | undefined} was
 * @param {Agent} is
 */
export function newsOf(was, is) {
	const news = [];
	if ((is.state !== was?.state && is.state !== "running") || (is.yourTurn && !was?.yourTurn)) news.push(is.row);
	const command = lastCommand(is);
	if (command && command.code !== lastCommand(was)?.code) news.push(command.text);
	const known = was ? notable(was).map((fact) => fact.code) : [];
	for (const fact of notable(is)) if (!known.includes(fact.code)) news.push(fact.text);
	if (is.card && is.card.at !== was?.card?.at) news.push(`says “${is.card.fields[0]?.value}”`);
	if (is.answer && is.answer.at !== was?.answer?.at) news.push(`answers “${is.answer.fields[0]?.value}”`);
	return news.map((text) => `${is.title}: ${text}`);
}

/** @param {Agent | undefined} agent */
const lastCommand = (agent) => (agent?.facts ?? []).filter((fact) => fact.kind === "command").at(-1);

/** Speaks a few things at a time, and counts the rest. */
export class Announcer {
	/** @type {string[]} */
	#waiting = [];
	#resting = false;

	/**
	 * @param {string[]} news
	 * @param {boolean} [urgent] it goes first, so that it is not among those only counted
	 */
	say(news, urgent) {
		this.#waiting = urgent ? [...news, ...this.#waiting] : [...this.#waiting, ...news];
		if (this.#resting || this.#waiting.length === 0) return;
		const lines = this.#waiting.slice(0, newsAtOnce);
		if (this.#waiting.length > newsAtOnce) lines.push(`And ${this.#waiting.length - newsAtOnce} more.`);
		byId("news", HTMLElement).replaceChildren(...lines.map((line) => h("p", {}, line)));
		this.#waiting = [];
		this.#resting = true;
		setTimeout(() => {
			this.#resting = false;
			this.say([]);
		}, newsInterval);
	}
}
