// Attaches meanwhile to OpenCode's agents. Written by the meanwhile program, which replaces it: do not edit.
//
// It forwards each session's events to a `meanwhile bridge` child and does what that says.
// Whatever fails here, the agent goes on and sees no error.

import { setTimeout as delay } from "node:timers/promises";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Event, Message, Part, Session, UserMessage } from "@opencode-ai/sdk/v2";
import { type Answer, Bridge, findProgram, quietly, shared } from "../shim/bridge.ts";

type Entry = { info: Message; parts: Part[] };
type Definition = { prompt?: string; steps?: number; maxSteps?: number; permission?: object };
type Config = { agent?: Record<string, Definition | undefined>; mcp?: object; permission?: object };

const ownTools = { meanwhile_report: "allow", meanwhile_step: "allow" };
const abortPatienceMs = 2000;
const resumeMark = "meanwhile_resume";
const forwarded = /^(permission\.|question\.|todo\.updated$|session\.compacted$)/;

const textOf = (answer?: Answer) => answer?.directives?.flatMap(({ text }) => text || []).join("\n\n") ?? "";
const says = (kind: string, answer?: Answer) => answer?.directives?.some((d) => d.kind === kind) ?? false;
const isResume = (part: Part) => part.type === "text" && part.metadata?.[resumeMark] === true;

/** One session, for as long as the process knows it. */
class Agent {
	info?: Session;
	/** The user message that the next run answers. */
	prompt?: { text: string; message: UserMessage };
	/** The user message that the current request answers. */
	user?: UserMessage;
	background = false;
	running = false;
	bridge?: Bridge;
	/** The answer to its start, until a request has carried it. */
	started?: Promise<Answer | undefined>;
	/** The status last forwarded for each open tool call. */
	readonly calls = new Map<string, string>();
	/** What meanwhile has said, by the id of the message that it follows. */
	readonly said = new Map<string, string>();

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

function supervise({ client, directory }: PluginInput, program: string, release: () => void): Hooks {
	const agents = new Map<string, Agent>();
	/** Endings on their way, which a parent's next boundary must not overtake. */
	const endings = new Set<Promise<unknown>>();
	let config: Config = {};

	const agentOf = (id: string) => agents.get(id) ?? (agents.set(id, new Agent()).get(id) as Agent);

	const abort = (id: string) => quietly(() => client.session.abort({ path: { id } }));

	const end = (agent: Agent, event: object, keepBridge = false) => {
		const { bridge } = agent;
		agent.running = false;
		agent.background = false;
		agent.calls.clear();
		if (!keepBridge) agent.bridge = undefined;
		const ending = quietly(() => bridge?.ask({ event }, "end")).then(() => {
			if (!keepBridge) bridge?.close();
			endings.delete(ending);
		});
		endings.add(ending);
	};

	const start = (id: string, agent: Agent) => {
		const { info, prompt } = agent;
		if (!info?.parentID) leaveIdleSessions(agent);
		const name = prompt?.message.agent ?? info?.agent ?? "";
		const definition = config.agent?.[name];
		const event = {
			type: "start",
			session: id,
			parent: info?.parentID,
			title: info?.title,
			agent: name,
			model: prompt?.message.model.modelID,
			prompt: prompt?.text,
			definition: definition?.prompt,
			steps: definition?.steps ?? definition?.maxSteps,
			background: agent.background,
			pid: process.pid,
			directory,
		};
		agent.running = true;
		agent.prompt = undefined;
		agent.bridge ??= new Bridge(program, "opencode", (push) => {
			if (push.push === "stop") void abort(id);
		});
		const { bridge } = agent;
		agent.started = quietly(() => bridge.ask({ event }, "start"));
	};

	/** A server may have hundreds of sessions: only the latest keeps its bridge while idle. */
	const leaveIdleSessions = (current: Agent) => {
		const waitedOn = new Set([...agents.values()].map((agent) => agent.running && agent.info?.parentID));
		for (const [id, agent] of agents) {
			if (agent !== current && agent.bridge && !agent.running && !waitedOn.has(id)) end(agent, { type: "close" });
		}
	};

	/** Reports whether a part says anything new. */
	const isNews = (agent: Agent, part: Part) => {
		if (part.type === "text") return part.time !== undefined && part.time.end === undefined;
		if (part.type !== "tool") return ["reasoning", "compaction", "step-finish"].includes(part.type);
		const { status } = part.state;
		const task = part.tool === "task" && status !== "pending" ? part.state.metadata : undefined;
		const known = agent.calls.get(part.id);
		if (known && task?.background === true && typeof task.sessionId === "string") toBackground(agentOf(task.sessionId));
		if (status === "pending" || status === "running") agent.calls.set(part.id, status);
		// A part that has ended is updated again when its output is pruned.
		else return agent.calls.delete(part.id);
		return known !== status;
	};

	const toBackground = (child: Agent) => {
		if (child.running && !child.background) child.bridge?.tell({ event: { type: "background" } }, "background");
		child.background = true;
	};

	const hear = (event: Event) => {
		const { type, properties } = event;
		const id = "sessionID" in properties ? properties.sessionID : undefined;
		if (typeof id !== "string") return;
		const agent = agentOf(id);
		const forward = (fields: object) => agent.running && agent.bridge?.tell({ event: { type, ...fields } });
		if (event.type === "session.created" || event.type === "session.updated") agent.info = event.properties.info;
		else if (event.type === "session.deleted") {
			end(agent, { type: "close" });
			agents.delete(id);
		} else if (event.type === "session.status") {
			const { status } = event.properties;
			if (status.type === "retry") forward({ status });
			else if (status.type === "busy" && !agent.running) start(id, agent);
			else if (status.type === "idle" && agent.running) end(agent, { type, status }, !agent.info?.parentID);
		} else if (event.type === "message.part.updated") {
			if (agent.running && isNews(agent, event.properties.part)) forward({ part: event.properties.part });
		} else if (event.type === "session.error") forward({ error: { name: event.properties.error?.name } });
		else if (forwarded.test(type)) forward(properties);
	};

	/** Saves a user message, which makes OpenCode call the model again. */
	const resume = (user: UserMessage, text: string) => {
		// What this leaves out the session loses. Without `agent` a child becomes the primary
		// agent, with that agent's permissions.
		const { agent, system, format, tools } = user;
		const { variant, ...model } = user.model;
		const parts = [{ type: "text" as const, text, synthetic: true, metadata: { [resumeMark]: true } }];
		const body = { noReply: true, agent, model, variant, system, format, tools, parts };
		return client.session.prompt({ path: { id: user.sessionID }, body });
	};

	const hooks: Hooks = {
		async config(given) {
			config = given as Config;
			const definitions = Object.values(config.agent ?? {});
			const bridge = new Bridge(program, "opencode", () => {});
			const prompts = definitions.flatMap((definition) => definition?.prompt ?? []);
			if (prompts.length) await bridge.ask({ event: { type: "definitions", definitions: prompts, pid: process.pid } });
			bridge.close();
			config.mcp = { meanwhile: { type: "local", command: [program, "mcp", "opencode"] }, ...config.mcp };
			// The last rule that matches wins, and one of the user's that names these tools stays.
			for (const owner of [config, ...definitions]) {
				if (owner && (typeof owner.permission === "object" || (owner === config && !owner.permission))) {
					owner.permission = { ...owner.permission, ...ownTools, ...owner.permission };
				}
			}
		},
		async event({ event }) {
			hear(event as Event);
		},
		async "chat.message"({ sessionID }, { message, parts }) {
			const agent = agentOf(sessionID);
			const text = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
			if (!agent.running) agent.prompt = { text, message: message as UserMessage };
		},
		async "chat.headers"({ sessionID, agent, model }) {
			agents.get(sessionID)?.bridge?.tell({ event: { type: "chat.headers", agent, model: model.id } });
		},
		async "experimental.chat.messages.transform"(_input, output) {
			const messages = output.messages as Entry[];
			const last = messages.at(-1)?.info;
			const agent = last && agents.get(last.sessionID);
			if (!agent?.running || !last) return;
			const [note] = await Promise.all([agent.started, ...endings]);
			const answer = await agent.bridge?.ask({ event: { type: "experimental.chat.messages.transform" } });
			if (says("stop", answer)) {
				// Waiting keeps the request from going out. The abort in turn may wait for this hook.
				await Promise.race([abort(last.sessionID), delay(abortPatienceMs, undefined, { ref: false })]);
				return;
			}
			const text = [agent.said.get(last.id), textOf(note), textOf(answer)].filter(Boolean).join("\n\n");
			if (text) agent.said.set(last.id, text);
			agent.started = undefined;
			agent.user = messages.map(({ info }) => info).findLast((info) => info.role === "user") ?? agent.user;
			agent.edit(messages);
		},
		async "experimental.text.complete"({ sessionID }, { text }) {
			const agent = agents.get(sessionID);
			if (!agent?.running) return;
			const answer = await agent.bridge?.ask({ event: { type: "experimental.text.complete", text } });
			if (!says("resume", answer) || !agent.running || !agent.user) return;
			await resume(agent.user, textOf(answer));
		},
		async dispose() {
			release();
			for (const agent of agents.values()) if (agent.bridge) end(agent, { type: "close" });
			await Promise.all(endings);
		},
	};
	const guard =
		(hook: (...args: unknown[]) => unknown) =>
		(...args: unknown[]) =>
			quietly(() => hook(...args));
	return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guard(hook)]));
}

export default {
	id: "meanwhile",
	/** However many copies OpenCode loads, one serves each folder. */
	async server(input: PluginInput): Promise<Hooks> {
		const served = shared("meanwhile.opencode.folders", new Set<string>());
		const program = findProgram();
		if (!program || served.has(input.directory)) return {};
		served.add(input.directory);
		return supervise(input, program, () => served.delete(input.directory));
	},
};
