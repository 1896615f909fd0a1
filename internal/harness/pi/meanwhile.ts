// Attaches meanwhile to Pi. Written by the meanwhile program, which replaces it: do not edit.
//
// It forwards one session's events to a `meanwhile bridge` child and does what that says.
// Whatever fails here, the agent goes on and sees no error.

import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type {
	ExtensionAPI,
	ExtensionContext,
	ExtensionEvent,
	TurnEndEvent,
	TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";
import { Asides } from "../shim/asides.ts";
import { type Answer, Bridge, findProgram, quietly, shared } from "../shim/bridge.ts";
import { Outputs } from "../shim/outputs.ts";
import { canSplice, LastRequest } from "./aside.ts";

const rootVariable = "MEANWHILE_PI_ROOT";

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

/**
 * Adds this file to the command line of a child of Pi's example subagent extension, which hands
 * on no `--extension` and has no setting for one. Node announces a process just before it starts it.
 */
function reachExampleChild(message: unknown): void {
	const child = (message as { process: { spawn(options: { args?: string[] }): unknown } }).process;
	const { spawn } = child;
	const path = fileURLToPath(import.meta.url);
	child.spawn = (options) => {
		const args = options?.args ?? [];
		const isPi = args[0] === process.execPath && args[1] === process.argv[1];
		const asInExample = args.slice(2, 6).join(" ") === "--mode json -p --no-session";
		const declines = args.includes("--no-extensions") || args.includes("-ne");
		if (isPi && asInExample && !declines && existsSync(path)) args.splice(6, 0, "--extension", path);
		return spawn.call(child, options);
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
	let last = new LastRequest();
	const outputs = new Outputs((toolCallId, tail) =>
		bridge?.tell({ event: { type: "tool_execution_update", toolCallId, tail } }),
	);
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
		return { provider: ctx.model?.provider, model: ctx.model?.id, settings, asides: canSplice(ctx) };
	};

	const onPush = (ctx: ExtensionContext, { push, lines }: Answer) => {
		if (bridge && push === "stop") ctx.abort();
		if (bridge && push === "answer") ctx.ui.notify(lines?.join("\n") ?? "");
		if (!bridge || ctx.mode !== "tui") return;
		if (push === "rows") ctx.ui.setWidget("meanwhile", lines);
		if (push === "card") pi.appendEntry("meanwhile", lines);
	};

	const list = async (command: string, ctx: ExtensionContext) => {
		const lines = (await bridge?.ask({ list: true, command }))?.lines;
		ctx.ui.notify(lines?.join("\n") ?? "meanwhile has nothing on this session; try `meanwhile doctor`");
	};

	pi.registerEntryRenderer<string[]>("meanwhile", ({ data }) => ({
		render: (width) => (data ?? []).flatMap((line) => wrap(` ${line}`, width)),
		invalidate() {},
	}));

	on("session_start", async ({ type, reason }, ctx) => {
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
		const inherited = env[rootVariable];
		if (main) env[rootVariable] = `${process.pid}:${session}`;
		const onProcess = (message: unknown) => quietly(() => reachExampleChild(message));
		if (main) subscribe("child_process", onProcess);
		const asides = new Asides(
			(question, signal) => last.ask(ctx, question, signal),
			(aside) => bridge?.tell({ aside }),
		);
		bridge = new Bridge(program, "pi", (push) => {
			asides.onPush(push);
			void quietly(() => onPush(ctx, push));
		});
		detach = () => {
			asides.cancelAll();
			last = new LastRequest();
			served.delete(session);
			unsubscribe("child_process", onProcess);
			process.stdout.off("resize", resize);
			bridge?.close();
			bridge = undefined;
		};

		const event = { type, reason, session, inherited, pid: process.pid, cwd: ctx.cwd, mode: ctx.mode, ...facts(ctx) };
		bridge.tell({ event }, "session");
		if (ctx.mode === "tui") {
			resize();
			process.stdout.on("resize", resize);
		}
		pi.registerCommand("meanwhile", {
			description: "List this session's agents, or: ask ID [QUESTION], steer ID TEXT, stop ID",
			handler: (args, ctx) => quietly(() => list(args, ctx)),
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
		last.replied(message);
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

	on("turn_start", () => last.turnStarts());
	on("before_provider_request", ({ payload }, ctx) => last.requested(payload, ctx.model, pi.getThinkingLevel()));
	on("tool_execution_end", ({ toolCallId }) => last.callEnded(toolCallId));
	on("tool_execution_update", ({ toolCallId, partialResult }) =>
		outputs.wrote(toolCallId, partialResult?.content?.at(-1)?.text),
	);

	forward("session_info_changed", ({ name }) => ({ sessionName: name }));
	forward("agent_start");
	forward("turn_start");
	forward("before_provider_request");
	forward("after_provider_response", ({ status }) => ({ status }));
	forward(
		"message_update",
		({ assistantMessageEvent: { type } }) => type.endsWith("_start") && { assistantMessageEvent: { type } },
	);
	forward("tool_execution_start", (event) => event);
	forward("tool_execution_end", ({ result, ...call }, ctx) => ({
		...call,
		signalAborted: ctx.signal?.aborted,
		result: { content: result?.content, terminate: result?.terminate, patch: result?.details?.patch },
	}));
	forward("ui_prompt_start", ({ kind }) => ({ kind }));
	forward("ui_prompt_end");
	forward("agent_end");
	forward("session_before_compact", ({ reason }) => ({ reason }));
	forward("session_compact");
	forward("session_compact_failed");
}
