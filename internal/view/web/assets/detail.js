// The pane of one agent, with a person's commands. Its forms are part of the
// page and are never redrawn, so that no update disturbs what is being typed.

/** @import { Commands } from "./commands.js" */
/** @import { Agent } from "./types.js" */
/** @import { Known } from "./threads.js" */
import * as api from "./api.js";
import { Confirm } from "./confirm.js";
import { byId, h, patch } from "./dom.js";
import { Draft } from "./draft.js";
import { Pager } from "./pager.js";
import { facts, quote, said, sessionButtons } from "./parts.js";
import { record } from "./record.js";

export class Detail {
	/**
	 * The open agent, as it was last seen.
	 * @type {Agent | undefined}
	 */
	agent;

	#pane = byId("detail", HTMLElement);
	#confirm = new Confirm();
	#listed = true;
	#pager = new Pager("");
	#steer;
	#question;
	#commands;
	#onChange;

	/**
	 * @param {() => void} onChange
	 * @param {Commands} commands
	 */
	constructor(onChange, commands) {
		this.#onChange = onChange;
		this.#commands = commands;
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
		byId("stop-call", HTMLElement).addEventListener("click", () => this.stopCall());
		this.#pane.addEventListener("click", ({ target }) => {
			if (!(target instanceof HTMLElement) || !target.dataset.turn) return;
			this.#pager.turn(target.dataset.turn).then(onChange);
		});
	}

	/** @param {Agent | undefined} agent none closes the pane */
	show(agent) {
		if (agent?.id !== this.agent?.id) {
			this.#commands.seen(this.agent?.id ?? "");
			this.#confirm.cancel();
			this.#steer.open(agent?.id ?? "");
			this.#question.open(agent?.id ?? "");
			this.#pager = new Pager(agent?.id ?? "");
			this.#pane.scrollTop = 0;
		}
		this.agent = agent;
		this.#pane.hidden = !agent;
		this.#onChange();
	}

	/**
	 * @param {Agent | undefined} latest none if the open agent is no longer listed
	 * @param {Known | undefined} thread
	 * @param {number} now
	 */
	draw(latest, thread, now) {
		const agent = latest ?? this.agent;
		if (!agent) return;
		[this.agent, this.#listed] = [agent, latest !== undefined];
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
			latest && sessionButtons(latest, true),
		);
		const notice = this.#commands.notice(agent.id);
		patch(byId("notice", HTMLElement), notice && h("span", { class: notice.kind }, notice.text));
		patch(byId("waits", HTMLElement), latest?.waits);
		patch(byId("record", HTMLElement), ...record(agent, thread, now, this.#pager));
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

	/** The field takes the focus even after a refusal, or the sentence that follows would run as keys. */
	question() {
		this.#taker(true);
		this.#question.focus();
	}

	/** Likewise. */
	steer() {
		this.#taker(false);
		this.#steer.focus();
	}

	stop() {
		const agent = this.#taker(false);
		if (!agent) return;
		const text = "Only this agent is asked to stop, and its parent, if it has one, is told. This cannot be taken back.";
		this.#confirm.ask({ title: `Stop “${agent.title}”?`, text, yes: "Stop it" }, () =>
			this.#commands.send(agent, "stop", ""),
		);
	}

	/** Says what would be ended, and asks. */
	stopCall() {
		const agent = this.#taker(false);
		if (!agent) return;
		if (!agent.call) return this.#commands.refuse(agent, "This agent has no call that can be stopped from here.");
		const verb = "stop the call of";
		this.#commands.run(agent, verb, async () => {
			const preview = await api.callToStop(agent.id);
			if (this.agent?.id !== agent.id) return "";
			this.#confirm.ask({ title: "Stop this call?", text: preview.text, yes: "Stop the call" }, () =>
				this.#commands.run(agent, verb, () => api.stopCall(preview)),
			);
			return "";
		});
	}

	/**
	 * @param {"ask" | "steer"} kind
	 * @param {string} text
	 */
	async #send(kind, text) {
		const agent = this.#taker(kind === "ask" && text !== "");
		return agent ? this.#commands.send(agent, kind, text) : false;
	}

	/**
	 * The open agent, if it can take a command. Otherwise the pane says why not.
	 * @param {boolean} question
	 */
	#taker(question) {
		const { agent } = this;
		if (!agent) return undefined;
		let why = question && !agent.asides && "takes no questions: it cannot be asked on the side";
		if (agent.endedAt) why = "has ended";
		if (!this.#listed) why = "is no longer listed";
		if (why) this.#commands.refuse(agent, `“${agent.title}” ${why}. Nothing is sent.`);
		return why ? undefined : agent;
	}
}
