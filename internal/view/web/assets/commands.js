// Sends a person's commands, and keeps for each agent how its latest one stands
// until the daemon has taken it. From then on the stream says.

/** @import { Agent } from "./types.js" */
import * as api from "./api.js";

/** @typedef {{ kind: "pending" | "done" | "problem", text: string }} Notice */

const doneLife = 10_000;

export class Commands {
	/** @type {Map<string, Notice>} */
	#notices = new Map();
	#onChange;
	#onRefused;

	/**
	 * @param {() => void} onChange
	 * @param {(agent: Agent, why: string) => void} onRefused
	 */
	constructor(onChange, onRefused) {
		this.#onChange = onChange;
		this.#onRefused = onRefused;
	}

	/** @param {string} id */
	notice(id) {
		return this.#notices.get(id);
	}

	/** @param {string} id of an agent whose pane the user has seen and left */
	seen(id) {
		if (this.#notices.get(id)?.kind !== "pending") this.#notices.delete(id);
	}

	/**
	 * @param {Agent} agent
	 * @param {string} why
	 */
	refuse(agent, why) {
		this.#set(agent, { kind: "problem", text: why });
		this.#onRefused(agent, why);
	}

	/**
	 * Resolves to whether it was taken.
	 * @param {Agent} agent
	 * @param {"ask" | "steer" | "stop"} kind
	 * @param {string} text
	 */
	send(agent, kind, text) {
		return this.run(agent, kind, async () => {
			await api.command(agent.id, kind, text);
			return "";
		});
	}

	/**
	 * Resolves to whether the request succeeded.
	 * @param {Agent} agent
	 * @param {string} verb which takes the agent as its object
	 * @param {() => Promise<string>} request resolves to what there is to say of it
	 */
	async run(agent, verb, request) {
		/** @type {Notice} */
		const pending = { kind: "pending", text: `Waiting for the daemon to ${verb} “${agent.title}”…` };
		this.#set(agent, pending);
		try {
			/** @type {Notice} */
			const done = { kind: "done", text: await request() };
			if (this.notice(agent.id) === pending) this.#set(agent, done.text ? done : undefined);
			setTimeout(() => this.notice(agent.id) === done && this.#set(agent, undefined), doneLife);
			return true;
		} catch (error) {
			this.refuse(agent, `Cannot ${verb} “${agent.title}”: ${api.reason(error)}`);
			return false;
		}
	}

	/**
	 * @param {Agent} agent
	 * @param {Notice | undefined} notice
	 */
	#set({ id }, notice) {
		if (notice) this.#notices.set(id, notice);
		else this.#notices.delete(id);
		this.#onChange();
	}
}
