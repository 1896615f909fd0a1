// The pane of one agent, with a person's commands. Its forms are part of the
// page and are never redrawn, so that no update disturbs what is being typed.

/** @import { Agent, Preview } from "./types.js" */
/** @import { Known } from "./threads.js" */
import * as api from "./api.js";
import { byId, h, patch } from "./dom.js";
import { Draft } from "./draft.js";
import { facts, quote, said } from "./parts.js";
import { record } from "./record.js";

const pageSize = 60;

export class Detail {
	/**
	 * The open agent, as it was last seen.
	 * @type {Agent | undefined}
	 */
	agent;

	#pane = byId("detail", HTMLElement);
	#answer = byId("answer", HTMLElement);
	#confirm = byId("confirm", HTMLDialogElement);
	#confirmCall = byId("confirm-call", HTMLDialogElement);
	/** @type {Preview | undefined} */
	#preview;
	#limit = pageSize;
	#steer;
	#question;
	#onChange;

	/** @param {() => void} onChange */
	constructor(onChange) {
		this.#onChange = onChange;
		const [form, message] = [byId("act", HTMLFormElement), byId("message", HTMLTextAreaElement)];
		this.#steer = new Draft(form, message, (text) => this.#send("steer", text));
		this.#question = new Draft(byId("inquire", HTMLFormElement), byId("question", HTMLInputElement), (text) =>
			this.#send("ask", text),
		);
		message.addEventListener("keydown", (event) => {
			if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
			event.preventDefault();
			form.requestSubmit();
		});
		byId("ask", HTMLElement).addEventListener("click", () => this.ask());
		byId("stop", HTMLElement).addEventListener("click", () => this.stop());
		byId("keep", HTMLElement).addEventListener("click", () => this.#confirm.close());
		byId("really-stop", HTMLElement).addEventListener("click", () => {
			this.#confirm.close();
			this.#send("stop", "");
		});
		byId("stop-call", HTMLElement).addEventListener("click", () => this.stopCall());
		byId("keep-call", HTMLElement).addEventListener("click", () => this.#confirmCall.close());
		byId("really-stop-call", HTMLElement).addEventListener("click", () => this.#endCall());
		this.#pane.addEventListener("click", ({ target }) => {
			if (!(target instanceof Element) || target.id !== "earlier") return;
			this.#limit *= 4;
			onChange();
		});
	}

	/** @param {Agent | undefined} agent none closes the pane */
	show(agent) {
		if (agent?.id !== this.agent?.id) {
			this.#steer.open(agent?.id ?? "");
			this.#question.open(agent?.id ?? "");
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
		patch(byId("detail-name", HTMLElement), agent.title);
		patch(
			byId("summary", HTMLElement),
			h("p", { class: "task", dir: "auto" }, agent.detail),
			h("p", { class: "about" }, [agent.id, agent.elapsed, agent.about].filter(Boolean).join(" · ")),
			latest ? facts(agent, Infinity) : h("p", { class: "problem" }, "This agent is no longer listed."),
			agent.card && quote(agent.card),
			agent.said && said(agent.said),
			agent.answer && quote(agent.answer),
		);
		patch(byId("record", HTMLElement), ...record(thread, this.#limit));
		byId("stop-call", HTMLElement).hidden = !latest?.call;
		this.#steer.offer(latest?.endedAt === 0);
		this.#question.offer(latest?.asides === true);
		if (hadFocus && !this.#pane.contains(document.activeElement)) this.focus();
	}

	focus() {
		this.#pane.focus({ preventScroll: true });
	}

	ask() {
		this.#send("ask", "");
	}

	question() {
		if (this.agent?.asides) this.#question.focus();
		else this.#refuse(`${this.agent?.name} takes no questions: it cannot be asked on the side.`);
	}

	steer() {
		this.#steer.focus();
	}

	/** The dialog is modal, so the open agent cannot change before the answer. */
	stop() {
		if (!this.agent) return;
		patch(byId("confirm-title", HTMLElement), `Stop ${this.agent.name}?`);
		patch(byId("confirm-task", HTMLElement), this.agent.label);
		this.#confirm.showModal();
	}

	/** Says what would be ended, and asks. */
	async stopCall() {
		const { agent } = this;
		if (!agent?.call) return this.#refuse("This agent has no call that can be stopped from here.");
		patch(this.#answer);
		try {
			const preview = await api.callToStop(agent.id);
			if (this.agent?.id !== agent.id || this.#confirmCall.open) return;
			this.#preview = preview;
			patch(byId("call-preview", HTMLElement), preview.text);
			this.#confirmCall.showModal();
		} catch (error) {
			this.#refuse(`Cannot stop the call: ${api.reason(error)}`);
		}
	}

	async #endCall() {
		this.#confirmCall.close();
		if (!this.#preview) return;
		try {
			patch(this.#answer, h("span", {}, await api.stopCall(this.#preview)));
		} catch (error) {
			this.#refuse(`Cannot stop the call: ${api.reason(error)}`);
		}
	}

	/**
	 * @param {"ask" | "steer" | "stop"} kind
	 * @param {string} text
	 */
	async #send(kind, text) {
		const { agent } = this;
		if (!agent) return false;
		patch(this.#answer);
		try {
			patch(this.#answer, h("span", {}, await api.command(agent.id, kind, text)));
			return true;
		} catch (error) {
			this.#refuse(`Cannot ${kind} ${agent.name}: ${api.reason(error)}`);
			return false;
		}
	}

	/** @param {string} why */
	#refuse(why) {
		patch(this.#answer, h("span", { class: "problem" }, why));
	}
}
