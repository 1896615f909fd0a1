// A form in which the user types to the open agent. It keeps a text for each
// agent, so that a look at another one loses nothing.

export class Draft {
	/** @type {Map<string, string>} */
	#texts = new Map();
	#agent = "";
	/** The agents whose text is on its way. */
	#sending = new Set(/** @type {string[]} */ ([]));
	#form;
	#field;

	/**
	 * @param {HTMLFormElement} form
	 * @param {HTMLInputElement | HTMLTextAreaElement} field
	 * @param {(text: string) => Promise<boolean>} send resolves to whether it was taken
	 */
	constructor(form, field, send) {
		this.#form = form;
		this.#field = field;
		field.addEventListener("input", () => this.#texts.set(this.#agent, field.value));
		form.addEventListener("submit", async (event) => {
			event.preventDefault();
			const [agent, text] = [this.#agent, field.value];
			if (!text.trim()) return this.focus();
			if (this.#sending.has(agent)) return;
			this.#sending.add(agent);
			const taken = await send(text);
			this.#sending.delete(agent);
			// What has been typed since stays, as does a text that was refused.
			if (!taken || this.#texts.get(agent) !== text) return;
			this.#texts.delete(agent);
			if (this.#agent === agent) field.value = "";
		});
	}

	/** @param {string} agent */
	open(agent) {
		this.#agent = agent;
		this.#field.value = this.#texts.get(agent) ?? "";
	}

	/** @param {boolean} offered a form that is in use stays even if not */
	offer(offered) {
		this.#form.hidden = !offered && this.#field.value === "" && !this.#form.contains(document.activeElement);
	}

	focus() {
		this.#form.hidden = false;
		this.#field.focus();
	}
}
