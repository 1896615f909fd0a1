// Tells of what running calls write, seldom enough to cost the agent nothing.

import { quietly } from "./bridge.ts";

const outputEveryMs = 2000;
/** Room for a private key, which is known by its first line. Harnesses cut their text much further back. */
const maxOutput = 8192;

/** The last whole lines of a text. A secret in part of a line might not be recognised. */
function lastWholeLines(text: string): string {
	const tail = text.slice(-maxOutput);
	const start = text.length > maxOutput ? tail.indexOf("\n") + 1 || tail.length : 0;
	return tail.slice(start, Math.max(tail.lastIndexOf("\n"), tail.lastIndexOf("\r")) + 1);
}

/** Sends a call's first output at once, and then its latest at intervals. The last may follow the call's end. */
export class Outputs {
	/** The calls that were told of lately, each with its text if it has written since. */
	private readonly held = new Map<string, string | undefined>();
	private readonly send: (call: string, tail: string) => void;

	constructor(send: (call: string, tail: string) => void) {
		this.send = send;
	}

	/** Takes all that the harness has of the call's output so far. */
	wrote(call: string, text: unknown): void {
		if (typeof text !== "string" || !text) return;
		if (this.held.has(call)) {
			this.held.set(call, text);
			return;
		}
		this.held.set(call, undefined);
		setTimeout(() => quietly(() => this.release(call)), outputEveryMs).unref();
		this.send(call, lastWholeLines(text));
	}

	private release(call: string): void {
		const text = this.held.get(call);
		this.held.delete(call);
		this.wrote(call, text);
	}
}
