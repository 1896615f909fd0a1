// Talks to the server. Its routes sit beside this module, under the token.

/** @import { Frame, Preview, Recap, Thread } from "./types.js" */

/** The server sends a frame at least every ten seconds, even while its source hangs. */
const silenceLimit = 15_000;
const retryDelay = 2000;
const requestLimit = 15_000;

/** @param {string} route */
export const url = (route) => new URL(route, import.meta.url).href;

/**
 * Follows the stream for good. The first frame of each connection has every agent.
 * @param {(frame: Frame) => void} onFrame
 * @param {(problem: string) => void} onLost
 */
export function follow(onFrame, onLost) {
	const stream = new EventSource(url("events"));
	/** @param {string} problem */
	const retry = (problem) => {
		clearTimeout(watchdog);
		stream.close();
		onLost(problem);
		setTimeout(follow, retryDelay, onFrame, onLost);
	};
	const watch = () => setTimeout(retry, silenceLimit, "meanwhile web has stopped answering");
	let watchdog = watch();
	stream.onmessage = (message) => {
		clearTimeout(watchdog);
		watchdog = watch();
		onFrame(JSON.parse(message.data));
	};
	// A browser closes the stream by itself only when it got an answer, and a wrong one.
	stream.onerror = () =>
		retry(
			stream.readyState === EventSource.CLOSED
				? "this address is no longer accepted; open the one that meanwhile web printed last"
				: "meanwhile web cannot be reached; if you start it again, open the new address that it prints",
		);
}

/**
 * @param {string} route
 * @param {RequestInit} [options]
 */
async function request(route, options) {
	const response = await fetch(url(route), { ...options, signal: AbortSignal.timeout(requestLimit) }).catch(() => {
		throw new Error("meanwhile web did not answer");
	});
	if (!response.ok) throw new Error((await response.text()).trim());
	return response;
}

/**
 * @param {string} agent
 * @param {{ after: number, oldest?: 1 } | { before: number }} entries
 * @param {boolean} steps
 * @returns {Promise<Thread>}
 */
export async function thread(agent, entries, steps) {
	const query = new URLSearchParams({ agent, steps: steps ? "1" : "0" });
	for (const [name, value] of Object.entries(entries)) query.set(name, String(value));
	return (await request(`thread?${query}`)).json();
}

/**
 * Resolves to what the command waits for, or rejects with why it was refused.
 * @param {string} agent
 * @param {"ask" | "steer" | "stop"} kind
 * @param {string} text
 */
export async function command(agent, kind, text) {
	const headers = { "Content-Type": "application/json" };
	return (await request("commands", { method: "POST", headers, body: JSON.stringify({ agent, kind, text }) })).text();
}

/**
 * Resolves to what stopping the agent's call would end, or rejects with why it would be refused.
 * @param {string} agent
 * @returns {Promise<Preview>}
 */
export async function callToStop(agent) {
	return (await request(`call?${new URLSearchParams({ agent })}`)).json();
}

/** @param {Preview} preview */
export async function stopCall({ call }) {
	return (await request("call", { method: "DELETE", body: call })).text();
}

/** @param {string} agent */
export async function jump(agent) {
	return (await request(`jump?${new URLSearchParams({ agent })}`, { method: "POST" })).text();
}

/** @param {string} agent */
export async function dismiss(agent) {
	return (await request(`dismiss?${new URLSearchParams({ agent })}`, { method: "POST" })).text();
}

/**
 * @param {number} since
 * @returns {Promise<Recap[]>}
 */
export async function recap(since) {
	return (await request(`recap?since=${since}`)).json();
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));
