// Keeps the histories of the agents on screen, and of no others, so that the
// daemon's work does not grow with their number.

/** @import { Agent, Thread } from "./types.js" */
import * as api from "./api.js";

/** @typedef {Thread & { version: string, fetchedAt: number, problem?: string }} Known */

/** Of an agent that is not open. */
const maxEntries = 5000;
/** A status file or a failed request can change while the agent does not. */
const maxAge = 2000;
const pace = 250;
/** A browser allows six connections to one server, for all its tabs. */
const atOnce = 3;

export class Threads {
	/** @type {Map<string, Known>} */
	#known = new Map();
	#busy = false;
	#onChange;

	/** @param {() => void} onChange also called when it is ready for another refresh */
	constructor(onChange) {
		this.#onChange = onChange;
	}

	/** @param {string} id */
	get(id) {
		return this.#known.get(id);
	}

	/** @param {{ has(id: string): boolean }} ids the agents to go on remembering */
	keep(ids) {
		for (const id of this.#known.keys()) if (!ids.has(id)) this.#known.delete(id);
	}

	/**
	 * Fetches what is out of date.
	 * @param {Agent[]} visible
	 * @param {Agent | undefined} open
	 */
	async refresh(visible, open) {
		if (this.#busy) return;
		const due = [...new Set(open ? [open, ...visible] : visible)].filter((agent) => {
			const known = this.#known.get(agent.id);
			if (known?.version !== agent.version) return true;
			return agent === open && (Date.now() - known.fetchedAt > maxAge || (known.earlier && !known.problem));
		});
		if (due.length === 0) return;
		this.#busy = true;
		const fetchRest = async () => {
			for (let agent = due.shift(); agent; agent = due.shift()) await this.#fetch(agent, agent === open);
		};
		await Promise.all(Array.from({ length: atOnce }, fetchRest));
		this.#onChange();
		setTimeout(() => {
			this.#busy = false;
			this.#onChange();
		}, pace);
	}

	/**
	 * @param {Agent} agent
	 * @param {boolean} open
	 */
	async #fetch({ id, version }, open) {
		const { entries = [], shares = [], steps, earlier } = this.#known.get(id) ?? {};
		// A fetch without the step table leaves the thread due for when it is opened.
		const known = { entries, earlier, shares, steps, version, fetchedAt: open ? Date.now() : 0 };
		try {
			const more = await api.thread(id, { after: entries.at(-1)?.seq ?? 0 }, open);
			// If the answer leaves some out, what was known no longer joins on to it.
			let all = more.earlier ? more.entries : entries.concat(more.entries);
			let cut = more.earlier || earlier;
			if (open && cut && all[0]) {
				const page = await api.thread(id, { before: all[0].seq }, false);
				[all, cut] = [page.entries.concat(all), page.earlier];
			} else if (!open && all.length > maxEntries) {
				[all, cut] = [all.slice(-maxEntries), true];
			}
			const table = open ? more.steps : steps;
			this.#known.set(id, { ...known, entries: all, earlier: cut, shares: more.shares, steps: table });
		} catch (error) {
			this.#known.set(id, { ...known, problem: api.reason(error) });
		}
	}
}
