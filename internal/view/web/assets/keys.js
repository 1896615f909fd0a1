// The keyboard. Every key here has a control that Tab reaches as well.

import { byId } from "./dom.js";

/** @typedef {"open" | "ask" | "question" | "steer" | "stop" | "stopCall" | "jump" | "dismiss"} Verb */

/**
 * @param {object} page
 * @param {(rows: number) => void} page.move
 * @param {(verb: Verb) => void} page.act
 * @param {() => void} page.back
 * @param {() => void} page.next
 */
export function bindKeys({ move, act, back, next }) {
	const help = byId("keys", HTMLDialogElement);
	const filter = byId("filter", HTMLInputElement);
	const useLetters = byId("letters", HTMLInputElement);
	byId("show-keys", HTMLElement).addEventListener("click", () => help.showModal());
	byId("close-keys", HTMLElement).addEventListener("click", () => help.close());

	/** @type {Record<string, () => void>} */
	const letters = {
		j: () => move(1),
		k: () => move(-1),
		a: () => act("ask"),
		A: () => act("question"),
		s: () => act("steer"),
		x: () => act("stop"),
		c: () => act("stopCall"),
		g: () => act("jump"),
		d: () => act("dismiss"),
		n: next,
		r: () => byId("show-recap", HTMLElement).hidden || byId("show-recap", HTMLElement).click(),
		e: () => byId("ended", HTMLElement).click(),
		"/": () => filter.focus(),
		"?": () => help.showModal(),
	};
	/** @type {Record<string, () => void>} */
	const onBoard = {
		ArrowDown: () => move(1),
		ArrowUp: () => move(-1),
		Home: () => move(-Infinity),
		End: () => move(Infinity),
	};

	/** @param {KeyboardEvent} event */
	const actionFor = ({ key, target }) => {
		if (target === filter) {
			const leaves = key === "Enter" || key === "ArrowDown" || (key === "Escape" && filter.value === "");
			return leaves ? () => move(0) : undefined;
		}
		if (key === "Escape") return back;
		if (!(target instanceof Element) || target.matches("textarea, select, #question")) return undefined;
		if (key in onBoard) return target === document.body || target.closest("#board") ? onBoard[key] : undefined;
		return useLetters.checked ? letters[key] : undefined;
	};

	document.addEventListener("keydown", (event) => {
		const taken = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
		const action = !taken && !document.querySelector("dialog[open]") && actionFor(event);
		if (!action) return;
		event.preventDefault();
		action();
	});
}
