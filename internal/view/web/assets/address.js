// Keeps the view in the URL's fragment and in the browser's history.

/**
 * Each is "" by default, and then left out.
 * @typedef {object} Place
 * @property {string} filter
 * @property {string} range in minutes
 * @property {string} ended "hidden" or ""
 * @property {string} top the agent whose row the board is scrolled to
 * @property {string} agent the open one
 * @property {string} recap the time since which the open recap tells
 */

/** A browser refuses to rewrite its history many times a second. */
const pace = 200;

export class Address {
	#current;
	#timer = 0;

	/**
	 * @param {() => Place} current
	 * @param {(place: Place) => void} onMove called at Back and Forward
	 */
	constructor(current, onMove) {
		this.#current = current;
		addEventListener("popstate", () => {
			this.#settle();
			onMove(this.read());
		});
	}

	/** @returns {Place} */
	read() {
		const params = new URLSearchParams(location.hash.slice(1));
		/** @param {keyof Place} name */
		const get = (name) => params.get(name) ?? "";
		return {
			filter: get("filter"),
			range: get("range"),
			ended: get("ended"),
			top: get("top"),
			agent: get("agent"),
			recap: get("recap"),
		};
	}

	/** Records a change that Back does not undo by itself, such as scrolling. */
	amend() {
		this.#timer ||= setTimeout(() => this.#replace(), pace);
	}

	/**
	 * Makes a change that Back undoes.
	 * @param {() => void} change
	 */
	go(change) {
		this.#replace();
		change();
		if (this.#url() !== location.href) history.pushState(null, "", this.#url());
	}

	#replace() {
		this.#settle();
		if (this.#url() !== location.href) history.replaceState(null, "", this.#url());
	}

	#settle() {
		clearTimeout(this.#timer);
		this.#timer = 0;
	}

	#url() {
		const url = new URL(location.href);
		url.hash = String(new URLSearchParams(Object.entries(this.#current()).filter(([, value]) => value)));
		return url.href;
	}
}
