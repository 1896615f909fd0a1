// Asks before what cannot be taken back.

import { byId, patch } from "./dom.js";

/** For this long a dialog that has just opened takes no tap, which would be the second of two. */
const settling = 600;

export class Confirm {
	#dialog = byId("confirm", HTMLDialogElement);
	#yes = byId("really-stop", HTMLElement);
	#pointerY = 0;
	#timer = 0;
	/** @type {(() => void) | undefined} */
	#action;

	constructor() {
		document.addEventListener("pointerdown", ({ clientY }) => {
			this.#pointerY = clientY;
		});
		document.addEventListener("keydown", () => {
			this.#pointerY = 0;
		});
		byId("keep", HTMLElement).addEventListener("click", () => this.cancel());
		this.#yes.addEventListener("click", () => {
			const action = this.#action;
			this.cancel();
			action?.();
		});
	}

	/**
	 * Opens in the half of the screen where the finger is not.
	 * @param {{ title: string, text: string, yes: string }} words
	 * @param {() => void} action
	 */
	ask({ title, text, yes }, action) {
		if (this.#dialog.open) return;
		this.#action = action;
		patch(byId("confirm-title", HTMLElement), title);
		patch(byId("confirm-text", HTMLElement), text);
		patch(this.#yes, yes);
		const away = this.#pointerY < innerHeight / 2 ? "bottom" : "top";
		this.#dialog.dataset.place = this.#pointerY ? away : "";
		this.#dialog.classList.add("settling");
		clearTimeout(this.#timer);
		this.#timer = setTimeout(() => this.#dialog.classList.remove("settling"), settling);
		this.#dialog.showModal();
	}

	cancel() {
		this.#action = undefined;
		this.#dialog.close();
	}
}
