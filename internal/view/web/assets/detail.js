// The pane of one agent, with a person's commands. Its form is part of the
// page and is never redrawn, so that no update disturbs what is being typed.

/** @import { Agent } from "./types.js" */
/** @import { Known } from "./threads.js" */
import * as api from "./api.js";
import { byId, h, patch } from "./dom.js";
import { facts, quote } from "./parts.js";
import { record } from "./record.js";

const pageSize = 60;

export class Detail {
	/**
	 * The open agent, as it was last seen.
	 * @type {Agent | undefined}
	 */
	agent;

	#pane = byId("detail", HTMLElement);
	#form = byId("act", HTMLFormElement);
	#message = byId("message", HTMLTextAreaElement);
	#answer = byId("answer", HTMLElement);
	#confirm = byId("confirm", HTMLDialogElement);
	/** @type {Map<string, string>} */
	#drafts = new Map();
	#limit = pageSize;
	#sending = false;
	#onChange;

	/** @param {() => void} onChange */
	constructor(onChange) {
		this.#onChange = onChange;
		this.#form.addEventListener("submit", (event) => {
			event.preventDefault();
			if (this.#message.value.trim()) this.#send("steer", this.#message.value);
			else this.#message.focus();
		});
		this.#message.addEventListener("input", () => this.agent && this.#drafts.set(this.agent.id, this.#message.value));
		this.#message.addEventListener("keydown", (event) => {
			if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
			event.preventDefault();
			this.#form.requestSubmit();
		});
		byId("ask", HTMLElement).addEventListener("click", () => this.ask());
		byId("stop", HTMLElement).addEventListener("click", () => this.stop());
		byId("keep", HTMLElement).addEventListener("click", () => this.#confirm.close());
		byId("really-stop", HTMLElement).addEventListener("click", () => {
			this.#confirm.close();
			this.#send("stop", "");
		});
		this.#pane.addEventListener("click", ({ target }) => {
			if (!(target instanceof Element) || target.id !== "earlier") return;
			this.#limit *= 4;
			onChange();
		});
	}

	/** @param {Agent | undefined} agent none closes the pane */
	show(agent) {
		if (agent?.id !== this.agent?.id) {
			this.#message.value = (agent && this.#drafts.get(agent.id)) ?? "";
			this.#limit = pageSize;
			this.#pane.scrollTop = 0;
			patch(this.#answer);
		}
		this.agent = agent;
		this.#pane.hidden = !agent;
		this.#onChange();
	}

	/**
	 * @param {Agent | undefined} latest none if the open agent is no longer listed
	 * @param {Known | undefined} thread
	 */
	draw(latest, thread) {
		const agent = latest ?? this.agent;
		if (!agent) return;
		this.agent = agent;
		const hadFocus = this.#pane.contains(document.activeElement);
		patch(byId("detail-name", HTMLElement), agent.name);
		patch(
			byId("summary", HTMLElement),
			h("p", { class: "task", dir: "auto" }, agent.label),
			h("p", { class: "about" }, [agent.id, agent.elapsed, agent.about].filter(Boolean).join(" · ")),
			latest ? facts(agent, Infinity) : h("p", { class: "problem" }, "This agent is no longer listed."),
			agent.card && quote(agent.card),
		);
		patch(byId("record", HTMLElement), ...record(thread, this.#limit));
		const inUse = this.#message.value !== "" || this.#form.contains(document.activeElement);
		this.#form.hidden = (!latest || agent.endedAt > 0) && !inUse;
		if (hadFocus && !this.#pane.contains(document.activeElement)) this.focus();
	}

	focus() {
		this.#pane.focus({ preventScroll: true });
	}

	ask() {
		this.#send("ask", "");
	}

	steer() {
		this.#message.focus();
	}

	/** The dialog is modal, so the open agent cannot change before the answer. */
	stop() {
		if (!this.agent) return;
		patch(byId("confirm-title", HTMLElement), `Stop ${this.agent.name}?`);
		patch(byId("confirm-task", HTMLElement), this.agent.label);
		this.#confirm.showModal();
	}

	/**
	 * @param {"ask" | "steer" | "stop"} kind
	 * @param {string} text
	 */
	async #send(kind, text) {
		const { agent } = this;
		if (!agent || (kind === "steer" && this.#sending)) return;
		if (kind === "steer") this.#sending = true;
		patch(this.#answer);
		try {
			patch(this.#answer, h("span", {}, await api.command(agent.id, kind, text)));
			// What has been typed since stays, as does a message that was refused.
			if (kind === "steer" && this.#drafts.get(agent.id) === text) {
				this.#drafts.delete(agent.id);
				if (this.agent?.id === agent.id) this.#message.value = "";
			}
		} catch (error) {
			patch(this.#answer, h("span", { class: "problem" }, `Cannot ${kind} ${agent.name}: ${api.reason(error)}`));
		} finally {
			if (kind === "steer") this.#sending = false;
		}
	}
}
