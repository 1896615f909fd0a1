// An agent's thread in the detail pane, a page at a time. Only the page on screen is held.

/** @import { Entry, Thread } from "./types.js" */
import * as api from "./api.js";
import { clock, day, h, when } from "./dom.js";
import { quote } from "./parts.js";

/** @typedef {{ entries: Entry[], earlier: boolean, later: boolean }} Page in the order of recording */

const pageSize = 100;

export class Pager {
	/**
	 * None while it follows the newest entries.
	 * @type {Page | undefined}
	 */
	#turned;
	/** @type {Page} */
	#newest = { entries: [], earlier: false, later: false };
	/** Each turn starts from where the one before it led. */
	#turns = Promise.resolve();
	#problem = "";
	#agent;

	/** @param {string} agent */
	constructor(agent) {
		this.#agent = agent;
	}

	/** @param {string} way the id of a button */
	turn(way) {
		this.#turns = this.#turns.then(async () => {
			try {
				[this.#turned, this.#problem] = [await this.#fetch(way), ""];
			} catch (error) {
				this.#problem = api.reason(error);
			}
		});
		return this.#turns;
	}

	/**
	 * @param {string} way
	 * @returns {Promise<Page | undefined>}
	 */
	async #fetch(way) {
		if (way === "newest") return undefined;
		const { entries } = this.#turned ?? this.#newest;
		if (way === "earlier") {
			const page = lastPage(await api.thread(this.#agent, { before: entries[0]?.seq ?? 0 }, false));
			return page.entries.length > 0 ? { ...page, later: true } : this.#turned;
		}
		const after = way === "later" ? (entries.at(-1)?.seq ?? 0) : 0;
		const thread = await api.thread(this.#agent, { after, oldest: 1 }, false);
		const rest = thread.entries.filter(isListed);
		if (rest.length <= pageSize && !thread.later) return undefined;
		return { entries: rest.slice(0, pageSize), earlier: after > 0, later: true };
	}

	/** @param {Thread} latest */
	draw(latest) {
		this.#newest = lastPage(latest);
		const page = this.#turned ?? this.#newest;
		// A call is recorded when it ends, and dated by its start. It stays on the page of its end.
		const sorted = page.entries.toSorted((a, b) => b.at - a.at || b.seq - a.seq);
		const items = sorted.flatMap((e, i) => [
			day(e.at) !== day(sorted[i - 1]?.at ?? 0) && h("li", { class: "day", "data-key": day(e.at) }, day(e.at)),
			h(
				"li",
				{ "data-key": e.seq, "data-kind": e.failed ? "failed" : e.kind },
				h("time", {}, clock(e.at)),
				e.card ? quote(e.card) : h("span", {}, e.text),
			),
		]);
		return [
			this.#problem && h("p", { class: "problem" }, this.#problem),
			(page.earlier || page.later) && buttons(page, sorted),
			h("ol", { class: "thread", reversed: "", "data-key": "entries" }, ...items),
		];
	}
}

/** @param {Entry} entry */
const isListed = (entry) => entry.text || entry.card;

/**
 * @param {Thread} thread
 * @returns {Page}
 */
function lastPage({ entries, earlier = false }) {
	const listed = entries.filter(isListed);
	return { entries: listed.slice(-pageSize), earlier: earlier || listed.length > pageSize, later: false };
}

/**
 * @param {Page} page
 * @param {Entry[]} sorted its entries, newest first
 */
function buttons({ earlier, later }, sorted) {
	/** @type {(label: string, leads: boolean) => Element} */
	const button = (label, leads) => {
		const id = label.toLowerCase();
		return h("button", { id, type: "button", "data-turn": leads && id, "aria-disabled": !leads && "true" }, label);
	};
	const [from, to] = [sorted.at(-1), sorted[0]].map((entry) => when(entry?.at ?? 0));
	return h(
		"nav",
		{ class: "pager", "data-key": "pager", "aria-label": "Pages of the thread" },
		h("span", { class: "about" }, `${from} to ${to}`),
		button("Newest", later),
		button("Later", later),
		button("Earlier", earlier),
		button("Oldest", earlier),
	);
}
