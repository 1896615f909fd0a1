// The two voices, as both the board and the detail pane draw them.

/** @import { Agent, Card } from "./types.js" */
import { h } from "./dom.js";

/**
 * What meanwhile sees.
 * @param {Agent} agent
 * @param {number} commands how many of the latest to list
 */
export function facts(agent, commands) {
	const all = agent.facts ?? [];
	const older = all.filter((fact) => fact.kind === "command").slice(0, -commands);
	return h(
		"ul",
		{ class: "facts" },
		h("li", { "data-kind": "row", "data-phase": agent.phase, "data-turn": agent.yourTurn && "" }, agent.row),
		...all
			.filter((fact) => !older.includes(fact))
			.map((fact) => h("li", { "data-kind": fact.kind, "data-code": fact.code }, fact.text)),
	);
}

/**
 * What the agent says.
 * @param {Card} card
 */
export function quote(card) {
	return h(
		"figure",
		{ class: "card" },
		h("figcaption", {}, h("span", {}, card.heading), h("span", {}, "in its own words")),
		h("dl", {}, ...card.fields.flatMap((f) => [h("dt", {}, f.label), h("dd", { dir: "auto" }, f.value)])),
	);
}

/**
 * The agent's latest visible words, which are no check-in.
 * @param {Card} words
 */
export function said({ heading, fields: [field] }) {
	return h(
		"p",
		{ class: "said" },
		h("b", {}, field?.label),
		h("q", { dir: "auto" }, field?.value),
		h("small", {}, heading),
	);
}

/**
 * What can be done about an agent's session.
 * @param {Agent} agent
 * @param {boolean} tabStops
 */
export function sessionButtons({ id, title, jump, dismiss }, tabStops) {
	/** @type {(verb: string, text: string, label: string) => Element} */
	const button = (verb, text, label) =>
		h(
			"button",
			{ type: "button", tabindex: !tabStops && -1, "data-verb": verb, "data-agent": id, "aria-label": label },
			text,
		);
	return (
		(jump || dismiss) &&
		h(
			"p",
			{ class: "session-buttons", "data-key": "session" },
			jump && button("jump", "Jump", `Jump to ${title}`),
			dismiss && button("dismiss", "Dismiss", `Dismiss ${title}`),
		)
	);
}

/** @param {Agent} agent */
export const notable = (agent) => (agent.facts ?? []).filter((fact) => fact.kind === "notable");

/** @param {Agent} agent */
export const needsUser = (agent) => agent.state === "needs-input";
