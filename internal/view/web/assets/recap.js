// What happened in each session since a time.

/** @import { Recap } from "./types.js" */
import * as api from "./api.js";
import { byId, h, patch, when } from "./dom.js";

const minute = 60_000;

export class RecapDialog {
	/** The time since which it tells, and 0 while it is closed. */
	since = 0;

	#dialog = byId("recap", HTMLDialogElement);
	#field = byId("since", HTMLInputElement);
	#list = byId("recaps", HTMLElement);

	/**
	 * @param {(change: () => void) => void} go makes a change that Back undoes
	 * @param {() => void} onChange
	 */
	constructor(go, onChange) {
		byId("show-recap", HTMLElement).addEventListener("click", () => go(() => this.show(Date.now() - 120 * minute)));
		byId("close-recap", HTMLElement).addEventListener("click", () => go(() => this.show(0)));
		this.#dialog.addEventListener("close", () => this.#dialog.open || go(() => this.show(0)));
		this.#dialog.addEventListener("click", ({ target }) => {
			if (!(target instanceof HTMLElement) || !target.dataset.minutes) return;
			this.show(Date.now() - Number(target.dataset.minutes) * minute);
			onChange();
		});
		this.#field.addEventListener("change", () => {
			const since = new Date(this.#field.value).getTime();
			if (since > 0) this.#load(since);
			onChange();
		});
	}

	/** @param {number} since 0 closes it */
	show(since) {
		const local = new Date(since - new Date(since).getTimezoneOffset() * minute);
		this.since = local.getTime() > 0 && since > 0 ? since : 0;
		if (!this.since) return this.#dialog.close();
		this.#field.value = local.toISOString().slice(0, 16);
		if (!this.#dialog.open) this.#dialog.showModal();
		this.#load(since);
	}

	/** @param {number} since */
	async #load(since) {
		this.since = since;
		patch(this.#list, h("p", { class: "quiet" }, "Reading the history…"));
		const content = await api.recap(since).then(
			(all) => (all.length > 0 ? all.map(session) : [h("p", {}, `No session was active since ${when(since)}.`)]),
			(error) => [h("p", { class: "problem" }, api.reason(error))],
		);
		if (this.since === since) patch(this.#list, ...content);
	}
}

/** @param {Recap} recap */
function session({ heading, lines, calls }) {
	const rows = calls.map(({ time, count, failed, name }) =>
		h(
			"tr",
			{},
			h("td", {}, time),
			h("td", {}, `×${count}`),
			h("td", { dir: "auto" }, name, failed > 0 && h("span", { class: "problem" }, ` · ${failed} failed`)),
		),
	);
	return h(
		"section",
		{},
		h("h3", { dir: "auto" }, heading),
		...lines.map(({ text, nested }) => h("p", { class: nested && "nested", dir: "auto" }, text)),
		rows.length > 0 && h("table", { "aria-label": "Longest calls" }, h("tbody", {}, ...rows)),
	);
}
