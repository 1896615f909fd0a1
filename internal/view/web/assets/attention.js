// What the page tells someone who is not looking at the board: the tab, the
// counts, the stale notice and a screen reader's announcements.

/** @import { Agent } from "./types.js" */
import { url } from "./api.js";
import { byId, clock, h, patch } from "./dom.js";
import { needsUser, notable } from "./parts.js";

const newsInterval = 2000;
const newsAtOnce = 3;

/**
 * @param {Agent[]} agents
 * @param {string} problem why they are not current, or ""
 * @param {number} asOf
 */
export function drawAttention(agents, problem, asOf) {
	const needed = agents.filter(needsUser);
	const signalled = agents.filter((agent) => !agent.endedAt && notable(agent).length > 0).length;
	const running = agents.filter((agent) => agent.state === "running").length;
	const need = `${needed.length} ${needed.length === 1 ? "needs" : "need"} you`;
	const signals = `${signalled} with ${signalled === 1 ? "a signal" : "signals"}`;

	let title = running > 0 && `${running} running`;
	if (signalled > 0) title = signals;
	if (needed.length > 0)
		title = `(${needed.length}) ${needed.length === 1 ? `${needed[0]?.name} needs` : "agents need"} you`;
	if (problem) title = "Reconnecting";
	document.title = title ? `${title} · meanwhile` : "meanwhile";

	const [icon, href] = [byId("icon", HTMLLinkElement), url(needed.length > 0 ? "icon-needed.svg" : "icon.svg")];
	if (icon.href !== href) icon.href = href;

	patch(
		byId("counts", HTMLElement),
		needed.length > 0 && h("span", { class: "needed" }, need),
		signalled > 0 && h("span", { class: "signalled" }, signals),
		running > 0 && h("span", {}, `${running} running`),
	);
	document.body.dataset.connection = problem ? "stale" : "live";
	patch(byId("connection", HTMLElement), problem ? "Reconnecting" : "Live");
	const stale = byId("stale", HTMLElement);
	stale.hidden = !problem;
	patch(stale, h("b", {}, asOf ? `Not updated since ${clock(asOf)}` : "Not connected"), `: ${problem}.`);
}

/**
 * What has happened to an agent that is worth speaking. A phase or a timer never is.
 * @param {Agent | undefined} was
 * @param {Agent} is
 */
export function newsOf(was, is) {
	const news = [];
	if (is.state !== was?.state && is.state !== "running") news.push(is.row);
	const known = was ? notable(was).map((fact) => fact.code) : [];
	for (const fact of notable(is)) if (!known.includes(fact.code)) news.push(fact.text);
	if (is.card && is.card.at !== was?.card?.at) news.push(`says “${is.card.fields[0]?.value}”`);
	if (is.answer && is.answer.at !== was?.answer?.at) news.push(`answers “${is.answer.fields[0]?.value}”`);
	return news.map((text) => `${is.name}: ${text}`);
}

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
