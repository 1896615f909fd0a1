// OpenCode 1.19.5 has no route for a plain request. So an aside is the only turn of a
// short-lived child session, whose history the plugin replaces with the agent's.

import { setTimeout as delay } from "node:timers/promises";
import type { PluginInput } from "@opencode-ai/plugin";
import type { AssistantMessage, Event, Message, Part, Session, UserMessage } from "@opencode-ai/sdk/v2";
import { type AsideReply, withCalls } from "../shim/asides.ts";
import { quietly } from "../shim/bridge.ts";

export type Entry = { info: Message; parts: Part[] };
/** An agent's last request. */
export type Sent = { messages: Entry[]; user: UserMessage };
type Client = PluginInput["client"];
type SideSession = { agent: string; history: Entry[]; signal: AbortSignal; requested?: boolean; called?: boolean };

/** The pid of the session's process follows. */
const asideTitle = "meanwhile aside of process ";
/** Far longer than meanwhile waits for an answer. */
const asideLifeMs = 10 * 60_000;
const abortPatienceMs = 2000;

/** Waits for a while only, since an abort may in turn wait for the hook that asks for it. */
export const briefly = (work: Promise<unknown>) =>
	Promise.race([work, delay(abortPatienceMs, undefined, { ref: false })]);

/** A copy that a later plugin's edits leave alone. */
export const copyOf = (messages: Entry[]): Entry[] =>
	messages.map(({ info, parts }) => ({ info: { ...info }, parts: parts.map((part) => ({ ...part })) }));

/** What a prompt leaves out its session loses. Without `agent` a child becomes the primary agent, with its permissions. */
export function settingsOf({ agent, system, format, tools, model: { variant, ...model } }: UserMessage) {
	return { agent, model, variant, system, format, tools };
}

function isLeftover({ parentID, title, time }: Session): boolean {
	const pid = title.startsWith(asideTitle) ? Number(title.slice(asideTitle.length)) : 0;
	if (!parentID || !(pid > 0)) return false;
	try {
		process.kill(pid, 0);
	} catch (error) {
		if ((error as NodeJS.ErrnoException).code === "ESRCH") return true;
	}
	return Date.now() - time.created > asideLifeMs;
}

export class SideSessions {
	private readonly open = new Map<string, SideSession>();
	private readonly underWay = new Set<Promise<unknown>>();
	private readonly client: Client;
	private swept = false;

	constructor(client: Client) {
		this.client = client;
	}

	has(id: string): boolean {
		return this.open.has(id);
	}

	ask(agent: string, sent: Sent, question: string, signal: AbortSignal): Promise<AsideReply> {
		const work = this.run(agent, sent, question, signal).finally(() => this.underWay.delete(work));
		this.underWay.add(work);
		return work;
	}

	/** Waits until those that were cancelled are deleted. */
	settle(): Promise<unknown> {
		return briefly(Promise.allSettled(this.underWay));
	}

	/** Deletes, once, what a crash has left. */
	async sweep(): Promise<void> {
		if (this.swept) return;
		this.swept = true;
		const { data } = await this.client.session.list({ query: { search: asideTitle } as object });
		for (const { id } of (data as Session[]).filter(isLeftover)) await this.client.session.delete({ path: { id } });
	}

	hear(id: string, { type, properties }: Event): void {
		const retries = type === "session.status" && properties.status.type === "retry";
		if (retries || type === "permission.asked") void this.abort(id);
		const side = this.open.get(id);
		if (side && type === "message.part.updated" && properties.part.type === "tool") side.called = true;
	}

	/** Puts the agent's history before the question, and drops what OpenCode has added to that. */
	edit(id: string, messages: Entry[]): void {
		const own = messages.splice(0).map(({ info, parts }) => ({ info, parts: parts.slice(0, 1) }));
		for (const entry of [...(this.open.get(id)?.history ?? []), ...own]) messages.push(entry);
	}

	/** Throws at any request but the first: a retry, a compaction or the turn after a call. */
	async admit(id: string, options: Record<string, unknown>): Promise<void> {
		const side = this.open.get(id);
		if (!side) return;
		if (side.requested || side.signal.aborted) {
			await briefly(this.abort(id));
			throw new Error("An aside is one request.");
		}
		side.requested = true;
		for (const key of Object.keys(options)) if (options[key] === id) options[key] = side.agent;
	}

	/** Names the agent's session where a provider picks a cache by it. */
	route(id: string, provider: string, headers: Record<string, string>): void {
		const side = this.open.get(id);
		if (!side) return;
		const builtIn = provider.startsWith("opencode") ? ["x-opencode-session"] : ["x-session-affinity", "X-Session-Id"];
		for (const key of [...builtIn, ...Object.keys(headers).filter((key) => headers[key] === id)]) {
			headers[key] = side.agent;
		}
	}

	refuseTool(id: string): void {
		const side = this.open.get(id);
		if (!side) return;
		side.called = true;
		throw new Error("An aside runs no tool.");
	}

	private abort(id: string): Promise<unknown> {
		return quietly(() => this.client.session.abort({ path: { id } }));
	}

	private async run(agent: string, sent: Sent, question: string, signal: AbortSignal): Promise<AsideReply> {
		const { session } = this.client;
		const { permission } = (await session.get({ path: { id: agent } })).data as Session;
		const latest = (await session.messages({ path: { id: agent }, query: { limit: 8 } })).data as Entry[];
		const known = new Set(sent.messages.map(({ info }) => info.id));
		const reply = latest.findLast(({ info }) => info.role === "assistant" && info.parentID === sent.user.id);
		const fresh = reply && !known.has(reply.info.id) ? [reply] : [];
		// OpenCode would show the open calls of an unfinished reply as interrupted.
		const whole = fresh.filter(({ info }) => "completed" in info.time && info.time.completed);
		const calls = (whole.length ? [] : fresh)
			.flatMap(({ parts }) => parts)
			.flatMap((part) => (part.type === "tool" ? { tool: part.tool, input: part.state.input } : []));

		signal.throwIfAborted();
		const create = { parentID: agent, title: asideTitle + process.pid, permission };
		const { id } = (await session.create({ body: create })).data as Session;
		const side: SideSession = { agent, history: copyOf([...sent.messages, ...whole]), signal };
		this.open.set(id, side);
		signal.addEventListener("abort", () => this.abort(id));
		try {
			const parts = [{ type: "text" as const, text: withCalls(question, calls) }];
			await session.prompt({ path: { id }, body: { ...settingsOf(sent.user), parts } });
			const [, answer] = (await session.messages({ path: { id } })).data as Entry[];
			return readAnswer(answer as Entry, side.called);
		} finally {
			await this.abort(id); // a prompt that threw may still be running
			await quietly(() => session.delete({ path: { id } }));
			this.open.delete(id);
		}
	}
}

function readAnswer({ info, parts }: Entry, called = false): AsideReply {
	const { error, tokens } = info as AssistantMessage;
	return {
		text: parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n"),
		called,
		failed: !called && error !== undefined,
		inputTokens: tokens.input + tokens.cache.read + tokens.cache.write,
		cachedTokens: tokens.cache.read,
		outputTokens: tokens.output + tokens.reasoning,
	};
}
