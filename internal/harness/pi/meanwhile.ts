// Attaches meanwhile to Pi. Written by the meanwhile program, which replaces it: do not edit.
//
// It forwards one session's events to a `meanwhile bridge` child and does what that says.
// Whatever fails here, the agent goes on and sees no error.

import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type {
	ExtensionAPI,
	ExtensionContext,
	ExtensionEvent,
	TurnEndEvent,
	TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";

const executable: string = "@EXECUTABLE@";
const rootVariable = "MEANWHILE_PI_ROOT";
/** The bridge gives up on the daemon long before. This is for a bridge that hangs. */
const patienceMs = 3000;
const maxStarts = 3;
/** Bytes that the bridge has not read yet. Past it, requests are dropped. */
const maxBacklog = 32 << 20;

type Request = { id?: number; event?: object; columns?: number; list?: boolean; replay?: boolean };
type Directive = { kind: string; text?: string };
type Answer = { id?: number; push?: string; lines?: string[]; directives?: Directive[] };
type Unref = { unref?(): void };

/** The child process. It is started on first use, and again if it dies or hangs. */
class Bridge {
	/** What a new child has to be told again: the last request on each topic, oldest first. */
	private readonly standing = new Map<string, Request>();
	private readonly waiting = new Map<number, (answer?: Answer) => void>();
	private readonly program: string;
	private readonly onPush: (push: Answer) => void;
	private child?: ChildProcess;
	/** Children started since the last answer. */
	private starts = 0;
	private closed = false;
	private lastId = 0;

	constructor(program: string, onPush: (push: Answer) => void) {
		this.program = program;
		this.onPush = onPush;
	}

	tell(request: Request, topic?: string): void {
		this.send(request);
		this.keep(request, topic);
	}

	/** Tries a second child too: a lost answer may be the one that keeps an agent from ending. */
	async ask(request: Request, topic?: string): Promise<Answer | undefined> {
		const answer = (await this.exchange(request)) ?? (await this.exchange(request));
		this.keep(request, topic);
		return answer;
	}

	close(): void {
		this.closed = true;
		this.child?.stdin?.end();
		this.child = undefined;
	}

	private keep(request: Request, topic?: string): void {
		if (!topic) return;
		this.standing.delete(topic);
		this.standing.set(topic, { ...request, replay: true });
	}

	private send(request: Request): boolean {
		const stdin = (this.child ?? this.start())?.stdin;
		if (!stdin || stdin.writableLength > maxBacklog) return false;
		stdin.write(`${JSON.stringify(request)}\n`);
		return true;
	}

	private exchange(request: Request): Promise<Answer | undefined> | undefined {
		const id = ++this.lastId;
		if (!this.send({ ...request, id })) return undefined;
		return new Promise((resolve) => {
			// After a busy spell timers run before input, which may hold the answer.
			const timer = setTimeout(() => setImmediate(() => this.waiting.has(id) && this.drop()), patienceMs);
			this.waiting.set(id, (answer) => {
				clearTimeout(timer);
				this.waiting.delete(id);
				resolve(answer);
			});
		});
	}

	private drop(): void {
		this.child?.kill("SIGKILL");
		this.child = undefined;
		for (const settle of this.waiting.values()) settle();
		this.onPush({ push: "rows" });
	}

	private start(): ChildProcess | undefined {
		if (this.closed || this.starts++ >= maxStarts) return undefined;
		// Detached, so that it survives a signal to Pi's group and relays Pi's last events.
		const child = spawn(this.program, ["bridge", "pi"], {
			stdio: ["pipe", "pipe", "ignore"],
			detached: true,
			windowsHide: true,
		});
		const gone = () => this.child === child && this.drop();
		child.on("error", gone).on("close", gone);
		child.stdin.on("error", gone);
		createInterface({ input: child.stdout })
			.on("error", gone)
			.on("line", (line) => quietly(() => this.receive(JSON.parse(line))));
		for (const handle of [child, child.stdin, child.stdout]) (handle as Unref).unref?.();
		this.child = child;
		for (const request of this.standing.values()) this.send(request);
		return child;
	}

	private receive(answer: Answer): void {
		if (answer.id === undefined) this.onPush(answer);
		else {
			this.starts = 0;
			this.waiting.get(answer.id)?.(answer);
		}
	}
}

async function quietly<T>(action: () => T): Promise<Awaited<T> | undefined> {
	try {
		return await action();
	} catch {
		return undefined;
	}
}

function findProgram(): string | undefined {
	const file = process.platform === "win32" ? "meanwhile.exe" : "meanwhile";
	const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
	return [executable, ...folders.map((folder) => join(folder, file))].find((path) => existsSync(path));
}

/** Returns a value that every extension in the process shares under the given key. */
function shared<T>(key: string, initial: T): T {
	const all = globalThis as unknown as Record<symbol, T | undefined>;
	const value = all[Symbol.for(key)] ?? initial;
	all[Symbol.for(key)] = value;
	return value;
}

/** The file of the copy that serves each live session in this process. */
const served = shared("meanwhile.pi.sessions", new Map<string, string>());

/**
 * Has pi-subagents 0.88.1 load this file into children, since blocking ones load no other.
 * Its registry takes one entry for a session, refuses a second registrant, and fails a launch
 * whose entry cannot be loaded. So ours is no entry: it answers lookups that find none.
 */
function reachChildren(): void {
	type Required = readonly { id: string; path: string }[];
	type Ceilings = Map<string, Map<unknown, { ceiling?: { denyExtensions?: boolean } }>>;
	const registry = shared("pi-subagents.required-child-extensions.v1", {
		version: 1,
		bySession: new Map<string, Required>(),
	});
	const ceilings = shared<Ceilings>("pi-subagents.capability-ceiling.v1", new Map());
	const denied = () => [...ceilings.values()].some((set) => [...set.values()].some((c) => c.ceiling?.denyExtensions));
	registry.bySession.get = function (session) {
		const theirs: Required | undefined = Map.prototype.get.call(this, session);
		const path = served.get(session);
		return theirs ?? (path && existsSync(path) && !denied() ? [{ id: "meanwhile", path }] : undefined);
	};
}

/** The text that an answer has for the agent, as a message that Pi does not show. */
function hidden(answer?: Answer) {
	const texts = answer?.directives?.flatMap((directive) => directive.text || []) ?? [];
	return texts.length ? { customType: "meanwhile", content: texts.join("\n\n"), display: false } : undefined;
}

export default function meanwhile(pi: ExtensionAPI): void {
	/** Set while this copy serves a session. Pi may have loaded others beside it. */
	let bridge: Bridge | undefined;
	/** The answer to a reply without a tool call, until its turn ends. */
	let lastReply: Answer | undefined;
	let detach = () => {};
	let wrap = (_line: string, _width: number): string[] => [];

	type Type = ExtensionEvent["type"];
	type Handler<T extends Type> = (event: Extract<ExtensionEvent, { type: T }>, ctx: ExtensionContext) => unknown;
	const on = <T extends Type>(type: T, handler: Handler<T>) => {
		const register = pi.on as unknown as (type: T, handler: Handler<T>) => void;
		register(type, (event, ctx) =>
			bridge || type === "session_start" ? quietly(() => handler(event, ctx)) : undefined,
		);
	};
	/** Forwards what `pick` takes from each event of a type, unless that is false. */
	const forward = <T extends Type>(type: T, pick: (...args: Parameters<Handler<T>>) => object | false = () => ({})) =>
		on(type, (event, ctx) => {
			const fields = pick(event, ctx);
			if (fields) bridge?.tell({ event: { type, ...fields } });
		});

	const facts = (ctx: ExtensionContext) => {
		const all = pi.getSettings?.(); // absent from Pi 0.86.1
		const settings = all && { retry: all.retry, compaction: all.compaction };
		return { provider: ctx.model?.provider, model: ctx.model?.id, settings };
	};

	const onPush = (ctx: ExtensionContext, { push, lines }: Answer) => {
		if (!bridge || ctx.mode !== "tui") return;
		if (push === "rows") ctx.ui.setWidget("meanwhile", lines);
		if (push === "card") pi.appendEntry("meanwhile", lines);
	};

	const list = async (ctx: ExtensionContext) => {
		const lines = (await bridge?.ask({ list: true }))?.lines;
		ctx.ui.notify(lines?.join("\n") ?? "meanwhile has nothing on this session; try `meanwhile doctor`");
	};

	pi.registerEntryRenderer<string[]>("meanwhile", ({ data }) => ({
		render: (width) => (data ?? []).flatMap((line) => wrap(` ${line}`, width)),
		invalidate() {},
	}));

	on("session_start", async (_event, ctx) => {
		// Pi exits on a line that is too wide by its own measure. The import is late and
		// for a screen only, so that nothing can keep this file from loading in a child.
		if (ctx.mode === "tui") wrap = (await quietly(() => import("@earendil-works/pi-tui")))?.wrapTextWithAnsi ?? wrap;

		const session = ctx.sessionManager.getSessionId();
		const program = findProgram();
		if (!program || served.has(session)) return;
		const { env } = process;
		const main = ctx.mode === "tui" || !(served.size || env.PI_SUBAGENT_CHILD || env.GENTLE_PI_AGENTS_CHILD);
		const resize = () => bridge?.tell({ columns: (process.stdout.columns || 80) - 2 }, "screen");
		served.set(session, fileURLToPath(import.meta.url));
		if (main) env[rootVariable] = `${process.pid}:${session}`;
		bridge = new Bridge(program, (push) => quietly(() => onPush(ctx, push)));
		detach = () => {
			served.delete(session);
			process.stdout.off("resize", resize);
			bridge?.close();
			bridge = undefined;
		};

		const event = { type: "session_start", session, pid: process.pid, cwd: ctx.cwd, mode: ctx.mode, ...facts(ctx) };
		bridge.tell({ event }, "session");
		if (ctx.mode === "tui") {
			resize();
			process.stdout.on("resize", resize);
		}
		pi.registerCommand("meanwhile", {
			description: "List this session's agents and their check-ins",
			handler: (_args, ctx) => quietly(() => list(ctx)),
		});
		reachChildren();
	});

	on("before_agent_start", async (start, ctx) => {
		const { customPrompt, appendSystemPrompt } = start.systemPromptOptions;
		const event = {
			type: start.type,
			prompt: "prompt" in start ? start.prompt : "",
			definition: [customPrompt, appendSystemPrompt].join("\n\n"),
			sessionName: pi.getSessionName(),
			...facts(ctx),
		};
		const message = hidden(await bridge?.ask({ event }, "prompt"));
		return message && { message };
	});

	// pi-subagents 0.88.1 aborts a child that lingers for a second after its last reply. So
	// that reply is asked about here, before anything else hears of it, and not at turn_end.
	on("message_end", async ({ type, message }, ctx) => {
		if (message.role !== "assistant") return;
		const event = { type, message, signalAborted: ctx.signal?.aborted };
		if (message.content.some((block) => block.type === "toolCall")) bridge?.tell({ event });
		else lastReply = await bridge?.ask({ event });
	});

	on("turn_end", async (turn: TurnEndEvent, ctx): Promise<TurnEndEventResult | undefined> => {
		const takesEntries = Array.isArray(turn.entries); // Pi 0.86.1 does not
		const event = {
			type: turn.type,
			toolResults: turn.toolResults.length,
			signalAborted: ctx.signal?.aborted,
			queued: !takesEntries && ctx.hasPendingMessages(),
			usage: ctx.getContextUsage(),
			...facts(ctx),
		};
		const answer = turn.toolResults.length ? await bridge?.ask({ event }) : lastReply;
		lastReply = undefined;
		const says = (kind: string) => answer?.directives?.some((directive) => directive.kind === kind);
		if (says("stop")) ctx.abort();
		const message = hidden(answer);
		if (!message || says("stop") || ctx.signal?.aborted) return undefined;
		const resume = says("resume");
		if (!takesEntries) {
			pi.sendMessage(message, { deliverAs: resume ? "followUp" : "steer" });
			return undefined;
		}
		return { entries: [...turn.entries, { type: "custom_message", ...message }], continue: turn.continue || resume };
	});

	// These two wait, so that a child has ended before its parent hears so or kills it.
	on("agent_settled", async (event) => {
		await bridge?.ask({ event }, "settled");
	});
	on("session_shutdown", async (event, ctx) => {
		await quietly(() => bridge?.ask({ event }));
		await quietly(() => onPush(ctx, { push: "rows" }));
		detach();
	});

	forward("agent_start");
	forward("turn_start");
	forward("before_provider_request");
	forward("after_provider_response", ({ status }) => ({ status }));
	forward(
		"message_update",
		({ assistantMessageEvent: { type } }) => type.endsWith("_start") && { assistantMessageEvent: { type } },
	);
	forward("tool_execution_start", (event) => event);
	forward("tool_execution_end", ({ result, ...call }) => ({
		...call,
		result: { content: result?.content, terminate: result?.terminate },
	}));
	forward("ui_prompt_start");
	forward("ui_prompt_end");
	forward("agent_end");
	forward("session_before_compact", ({ reason }) => ({ reason }));
	forward("session_compact");
	forward("session_compact_failed");
}
