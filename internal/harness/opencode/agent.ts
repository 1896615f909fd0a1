// What the plugin keeps of a session.

import type { Part, Session, UserMessage } from "@opencode-ai/sdk/v2";
import type { Asides } from "../shim/asides.ts";
import type { Answer, Bridge } from "../shim/bridge.ts";
import { Outputs } from "../shim/outputs.ts";
import type { Entry, Sent } from "./aside.ts";

export const resumeMark = "meanwhile_resume";
const isResume = (part: Part) => part.type === "text" && part.metadata?.[resumeMark] === true;

/** One session, for as long as the process knows it. */
export class Agent {
	info?: Session;
	/** The user message that the next run answers. */
	prompt?: { text: string; message: UserMessage };
	/** The user message that the current request answers. */
	user?: UserMessage;
	background = false;
	running = false;
	bridge?: Bridge;
	asides?: Asides;
	/** The messages last put together, which may prove to be for a compaction. */
	staged?: Entry[];
	sent?: Sent;
	/** Wakes an aside that has come before the first request. */
	onSent?: () => void;
	/** The answer to its start, until a request has carried it. */
	started?: Promise<Answer | undefined>;
	/** The status last forwarded for each open tool call. */
	readonly calls = new Map<string, string>();
	readonly outputs = new Outputs((callID, tail) => this.bridge?.tell({ event: { type: "output", callID, tail } }));
	/** What meanwhile has said, by the id of the message that it follows. */
	readonly said = new Map<string, string>();

	async lastRequest(signal: AbortSignal): Promise<Sent | undefined> {
		if (this.sent || !this.running) return this.sent;
		await new Promise<void>((resolve) => {
			this.onSent = resolve;
			signal.addEventListener("abort", () => resolve());
		});
		return this.sent;
	}

	/**
	 * Puts meanwhile's messages into a request, each where it was in the last, so that the prompt
	 * cache holds. They are not saved: in OpenCode 1.19.5 a message saved at this point would follow
	 * the coming reply and cause one more, and no earlier hook knows that every call has ended.
	 */
	edit(messages: Entry[]): void {
		const edited: Entry[] = [];
		for (const entry of messages) {
			const { id, sessionID } = entry.info;
			// A resume proves needless when the text that caused it went on to a tool call.
			const needless = edited.at(-1)?.parts.some((part) => part.type === "tool");
			edited.push(needless ? { ...entry, parts: entry.parts.filter((part) => !isResume(part)) } : entry);
			const text = this.said.get(id);
			if (!text || !this.user) continue;
			const messageID = `${id}_meanwhile`;
			const part: Part = { type: "text", id: `prt_${messageID}`, messageID, sessionID, text, synthetic: true };
			edited.push({ info: { ...this.user, id: messageID }, parts: [part] });
		}
		messages.length = 0;
		for (const entry of edited) messages.push(entry);
	}
}
