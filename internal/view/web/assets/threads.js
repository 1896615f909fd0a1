// Keeps the latest entries of the agents on screen, and of no others, so that the
// daemon's work does not grow with their number, nor the page with their age.

/** @import { Agent, Entry, Thread } from "./types.js" */
import * as api from "./api.js";
import { thin } from "./timeline.js";

/** @typedef {Thread & { version: string, fetchedAt: number, problem?: string, outline?: Outline }} Known */
/**
 * What the open agent's lane needs of its earlier entries. It is read backwards, an answer at a time.
 * @typedef {{ entries: Entry[], whole: boolean }} Outline
 */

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
			const unread = known.earlier && !known.outline?.whole && !known.problem;
			return agent === open && (Date.now() - known.fetchedAt > maxAge || unread);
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
		const { entries = [], shares = [], steps, earlier, outline } = this.#known.get(id) ?? {};
		// A fetch without the step table leaves the thread due for when it is opened.
		const known = { entries, earlier, outline, shares, steps, version, fetchedAt: open ? Date.now() : 0 };
		try {
			const more = await api.thread(id, { after: entries.at(-1)?.seq ?? 0 }, open);
			// If the answer leaves some out, what was known no longer joins on to it.
			const all = more.earlier ? more.entries : entries.concat(more.entries);
			const [left, latest] = [all.slice(0, -maxEntries), all.slice(-maxEntries)];
			const cut = more.earlier || earlier || left.length > 0;
			// An outline begins empty, so that the latest entries do not wait for it.
			/** @type {Outline | undefined} */
			let older = open && cut ? { entries: thin(left), whole: !more.earlier && !earlier } : undefined;
			if (older && outline && !more.earlier) older = await extend(id, outline, left, latest);
			const table = open ? more.steps : steps;
			this.#known.set(id, {
				...known,
				entries: latest,
				earlier: cut,
				outline: older,
				shares: more.shares,
				steps: table,
			});
		} catch (error) {
			this.#known.set(id, { ...known, problem: api.reason(error) });
		}
	}
}

/**
 * @param {string} id
 * @param {Outline} outline
 * @param {Entry[]} left the entries that no longer count among the latest
 * @param {Entry[]} latest
 * @returns {Promise<Outline>}
 */
async function extend(id, outline, left, latest) {
	const known = outline.entries.concat(left);
	const first = known[0] ?? latest[0];
	if (outline.whole || !first) return { entries: thin(known), whole: true };
	const page = await api.thread(id, { before: first.seq }, false);
	return { entries: thin(page.entries.concat(known)), whole: !page.earlier };
}
