// meanwhile's mod for Claude Code. Written by the meanwhile program, which replaces it: do not edit.
//
// The command hooks supervise the agents. This adds what only code inside the harness can do: asides,
// an immediate stop, drawing, and the model's stream. Claude Code holds an agent for as long as a hook
// takes, so no hook here awaits anything but the next one, and whatever fails goes unseen.

import { type Aside, type AsideReply, Asides, withCalls } from "../shim/asides.ts";
import type { Chunk, Engine, On } from "./engine.ts";

declare function h(element: unknown, props: object | null, ...children: unknown[]): unknown;

type Push = {
	id?: number;
	push?: string;
	agent?: string;
	aside?: Aside;
	lines?: string[];
	labels?: Record<string, string>;
	row?: string;
};

const executable: string = "@EXECUTABLE@";
const maxStarts = 3;
/** How soon a new session id, or a bridge that has died, is noticed. */
const checkMs = 1000;
/** How many checks follow each sign of life. An idle session has no timer. */
const checksAfter = 4;
/** An aside that is made as a call starts would be a request behind. */
const settleMs = 300;

/** Set while a bridge runs. */
let send: ((request: object) => void) | undefined;
let starts = 0;
let starting = false;
/** The session's id, and the last thing that the bridge was told of it. */
let root = "";
let told = "";
let interactive = false;
let checksLeft = 0;
let costsDue = false;
let screen = { columns: 0, footer: 0, rowed: [] as string[] };
let padding = 0;
let band: string[] = [];
let labels: Record<string, string> = {};
let row = "";
/** Where the user's own status line leaves no room for the row, it goes above the prompt. */
let rowFits = true;
/** The agents whose latest attempt at a request has failed. */
const failing = new Set<string | undefined>();
let asides: Asides | undefined;
/** The calls of each agent's last reply, which an aside leaves out. */
const calls = new Map<string, { tool: string; input: string }[]>();

function quietly(action: () => unknown): void {
	void (async () => action())().catch(() => {});
}

function tell(type: string, agent: string | undefined, fields: object = {}): void {
	send?.({ event: { type, agent, at: Date.now(), ...fields } });
}

async function makeAside($: Engine, question: string, signal: AbortSignal, agent: string): Promise<AsideReply> {
	await $.clock.sleep(settleMs, { signal });
	const agentId = agent === root ? undefined : agent;
	// No cap and no effort: either would change the request, and miss the cache.
	const prompt = withCalls(question, calls.get(agentId ?? "") ?? []);
	const reply = await $.model.complete({ from: agentId ? { agentId } : {}, prompt, timeoutMs: 120_000 }, { signal });
	const cachedTokens = reply.usage?.cache_read_input_tokens ?? 0;
	return {
		text: reply.text,
		called: reply.content?.some((block) => block.type === "tool_use"),
		failed: !reply.isAnswered && reply.reason !== "empty-reply",
		inputTokens: cachedTokens + (reply.usage?.input_tokens ?? 0) + (reply.usage?.cache_creation_input_tokens ?? 0),
		cachedTokens,
		outputTokens: reply.usage?.output_tokens,
	};
}

async function stop($: Engine, agent: string): Promise<void> {
	const result = await $.tool.call({ tool: "TaskStop", task_id: agent }).catch(() => undefined);
	if (!result || result.isError || result.deny) send?.({ unstopped: agent });
}

function draw($: Engine, push: Push): void {
	band = push.lines ?? [];
	labels = push.labels ?? {};
	row = push.row ?? "";
	$.ui.invalidate("ui.render");
}

function receive($: Engine, line: Push): void {
	asides?.onPush(line);
	if (line.push === "stop") quietly(() => stop($, line.agent ?? ""));
	if (line.push === "band") draw($, line);
	if (line.id || line.push === "answer") for (const text of line.lines ?? []) $.ui.log(text);
}

/** Lasts as long as one bridge does. */
async function serve($: Engine): Promise<void> {
	// One thread's worth of Go's caches is enough, in a process that every session has.
	const env = { ...(await $.process.hookEnv()), GOMAXPROCS: "1" };
	// An upgrade may have deleted the program.
	const { token } = await $.process
		.open({ argv: [executable, "bridge", "claude"], env })
		.catch(() => $.process.open({ argv: ["meanwhile", "bridge", "claude"], env }));
	send = (request) => quietly(() => $.process.send({ token, text: `${JSON.stringify(request)}\n` }));
	asides = new Asides(
		(question, signal, agent) => makeAside($, question, signal, agent),
		(aside) => send?.({ aside }),
	);
	quietly(() => introduce($));
	for (let unread = ""; ; ) {
		const piece = await $.process.read({ token });
		if (piece.exit) return;
		if (piece.stream !== "stdout") continue;
		const lines = (unread + piece.text).split("\n");
		unread = lines.pop() ?? "";
		for (const line of lines) quietly(() => receive($, JSON.parse(line)));
	}
}

/** Tells the bridge of the session and the screen, if either has changed. */
async function introduce($: Engine): Promise<void> {
	const [id, { transcriptPath }] = await Promise.all([$.session.id(), $.session.info()]);
	root = id;
	const { columns, footer, rowed } = screen;
	const event = { type: "session", session_id: id, transcript_path: transcriptPath, interactive, draws: columns > 0 };
	const request = { event, columns, rowed, rowColumns: Math.max(footer - 2 * padding, 0) };
	if (!send || told === JSON.stringify(request)) return;
	told = JSON.stringify(request);
	send(request);
}

async function tellCosts($: Engine): Promise<void> {
	costsDue = false;
	const [list, usage] = await Promise.all([$.agent.list(), $.session.usage()]);
	const agents = Object.fromEntries(list.map((agent) => [agent.id, agent.cost?.usd]));
	tell("costs", undefined, { agents, session: usage.cost?.usd, limits: usage.rateLimits });
}

async function check($: Engine): Promise<void> {
	if (starting || starts >= maxStarts) return send && introduce($);
	starting = true;
	starts++;
	await serve($).catch(() => {});
	send = undefined;
	told = "";
	starting = false;
	asides?.cancelAll();
	draw($, {});
	stir($);
}

/** Checks now, unless it has within a second, and then for a few seconds. */
function stir($: Engine): void {
	const checking = checksLeft > 0;
	checksLeft = checksAfter;
	if (checking) return;
	quietly(async () => {
		for (; checksLeft > 0; checksLeft--) {
			quietly(() => check($));
			if (costsDue) quietly(() => tellCosts($));
			await $.clock.sleep(checkMs).catch(() => {});
		}
	});
}

function measure($: Engine, part: Partial<typeof screen>): void {
	const before = JSON.stringify(screen);
	screen = { ...screen, ...part };
	if (JSON.stringify(screen) !== before) stir($);
}

function follow(agent: string | undefined, chunk: Chunk, last: string): string {
	const made = calls.get(agent ?? "");
	if (chunk.kind === "tool") made?.push({ tool: chunk.name ?? "", input: "" });
	const call = made?.at(-1);
	if (chunk.kind === "input" && call && call.input.length < 2000) call.input += chunk.json ?? "";
	const now = { thinking: "thinking", text: "replying", tool: "replying" }[chunk.kind] ?? last;
	if (now !== last) tell(now, agent);
	return now;
}

export function register(on: On): void {
	on("session.start", ($, e, next) => {
		interactive = e.isInteractive;
		stir($);
		quietly(async () => {
			padding = Number((await $.settings.read()).statusLine?.padding) || 0;
		});
		const description = "List this session's agents, or: ask ID [QUESTION], steer ID TEXT, stop ID";
		if (interactive) quietly(() => $.command.register({ name: "meanwhile", description, immediate: true }));
		return next(e);
	});

	// After /clear or /resume the process goes on, under another id.
	on("session.end", ($, e, next) => {
		if (e.reason === "clear" || e.reason === "resume") stir($);
		return next(e);
	});

	// A reply with text would wait for the turn's end, and the model would read it.
	on("command.run", { command: "meanwhile" }, ($, e) => {
		if (send) send({ id: 1, list: true, command: e.args });
		else $.ui.log("its bridge is not running; try `meanwhile doctor`");
		return {};
	});

	on("turn.step", async function* ($, e, next) {
		calls.set(e.agentId ?? "", []);
		if (failing.delete(e.agentId)) tell("request", e.agentId);
		stir($);
		const stream = next(e);
		let last = "";
		for await (const chunk of stream) {
			last = follow(e.agentId, chunk, last);
			yield chunk;
		}
		// After a last reply the process may not live to see the next check.
		if (calls.get(e.agentId ?? "")?.length) costsDue = true;
		else quietly(() => tellCosts($));
		stir($);
		return await stream.result;
	});

	on("session.append", { door: "notice" }, ($, e, next) => {
		if (e.message.name === "api_error") {
			failing.add(e.agentId);
			tell("failure", e.agentId);
			quietly(() => tellCosts($));
		}
		return next(e);
	});

	on("turn.complete", (_, e, next) => {
		calls.delete(e.agentId ?? "");
		failing.delete(e.agentId);
		tell(e.isAborted ? "aborted" : "complete", e.agentId);
		return next(e);
	});

	on("ui.render", { component: "AgentRow" }, ($, e, next) => {
		measure($, { rowed: e.props.rowIds });
		const label = labels[e.props.id];
		return next(label ? { ...e, props: { ...e.props, label } } : e);
	});

	on("ui.render", { component: "StatusLine" }, ($, e, next) => {
		measure($, { footer: e.props.columns });
		const own = e.props.text ? e.props.text.split("\n") : [];
		if (rowFits !== own.length < e.props.maxRows) {
			rowFits = !rowFits;
			$.ui.invalidate("ui.render");
		}
		return next(row && rowFits ? { ...e, props: { ...e.props, text: [...own, row].join("\n") } } : e);
	});

	on("ui.render", { component: "AbovePrompt" }, ($, e, next) => {
		measure($, { columns: e.props.bodyColumns });
		const lines = row && !rowFits ? [row, ...band] : band;
		if (lines.length === 0 || e.props.hasSurvey) return next(e);
		const { Box, Text } = $.ui.resolve(e);
		return h(Box, { flexDirection: "column" }, ...lines.map((line) => h(Text, null, line)));
	});
}
