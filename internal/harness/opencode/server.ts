// Attaches meanwhile to OpenCode's agents. Written by the meanwhile program, which replaces it: do not edit.
//
// It forwards each session's events to a `meanwhile bridge` child and does what that says.
// Whatever fails here, the agent goes on and sees no error.

import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Event, Part, UserMessage } from "@opencode-ai/sdk/v2";
import { Asides } from "../shim/asides.ts";
import { type Answer, Bridge, findProgram, quietly, shared } from "../shim/bridge.ts";
import { Agent, resumeMark } from "./agent.ts";
import { briefly, copyOf, type Entry, SideSessions, settingsOf } from "./aside.ts";
import { callVariable, noticeStoppedCalls } from "./calls.ts";

type Definition = { prompt?: string; steps?: number; maxSteps?: number; permission?: object };
type Config = {
	agent?: Record<string, Definition | undefined>;
	mcp?: object;
	command?: { meanwhile?: { description?: string } };
	permission?: object;
};

const ownTools = { meanwhile_report: "allow", meanwhile_step: "allow" };
const ownCommand = {
	description: "List this session's agents, or: ask ID [QUESTION], steer ID TEXT, stop ID",
	template: "",
};
const toastMs = 20_000;
const forwarded = /^(permission\.|question\.|todo\.updated$|session\.compacted$)/;

const textOf = (answer?: Answer) => answer?.directives?.flatMap(({ text }) => text || []).join("\n\n") ?? "";
const says = (kind: string, answer?: Answer) => answer?.directives?.some((d) => d.kind === kind) ?? false;

function supervise({ client, directory }: PluginInput, program: string, release: () => void): Hooks {
	const agents = new Map<string, Agent>();
	/** Endings on their way, which a parent's next boundary must not overtake. */
	const endings = new Set<Promise<unknown>>();
	const sides = new SideSessions(client);
	let config: Config = {};

	const agentOf = (id: string) => agents.get(id) ?? (agents.set(id, new Agent()).get(id) as Agent);

	const abort = (id: string) => quietly(() => client.session.abort({ path: { id } }));

	const end = (agent: Agent, event: object, keepBridge = false) => {
		const { bridge } = agent;
		agent.running = false;
		agent.background = false;
		agent.calls.clear();
		if (!keepBridge) {
			agent.asides?.cancelAll();
			agent.bridge = agent.asides = agent.staged = agent.sent = undefined;
		}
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
			// A request for structured output must be answered with a call.
			asides: (prompt?.message ?? agent.user)?.format?.type !== "json_schema",
			pid: process.pid,
			directory,
		};
		agent.running = true;
		agent.prompt = undefined;
		const bridge = agent.bridge ?? connect(id, agent);
		agent.started = quietly(() => bridge.ask({ event }, "start"));
		void quietly(() => sides.sweep());
	};

	const connect = (id: string, agent: Agent) => {
		const bridge = new Bridge(program, "opencode", (push) => {
			if (push.push === "stop") void abort(id);
			if (push.push === "answer") void toast(push.lines);
			agent.asides?.onPush(push);
		});
		agent.asides = new Asides(
			async (question, signal) => {
				const sent = await agent.lastRequest(signal);
				return sent ? sides.ask(id, sent, question, signal) : { failed: true };
			},
			(aside) => bridge.tell({ aside }),
		);
		agent.bridge = bridge;
		return bridge;
	};

	const toast = (lines = ["meanwhile has nothing on this session; try `meanwhile doctor`"]) =>
		quietly(() => client.tui.showToast({ body: { message: lines.join("\n"), variant: "info", duration: toastMs } }));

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
		if (sides.has(id)) {
			agents.delete(id); // OpenCode announces a session before it tells us its id
			return sides.hear(id, event);
		}
		const agent = agentOf(id);
		const forward = (fields: object) => agent.running && agent.bridge?.tell({ event: { type, ...fields } });
		if (event.type === "session.created" || event.type === "session.updated") {
			const [before, { info }] = [agent.info, event.properties];
			agent.info = info;
			if (before && before.title !== info.title) agent.bridge?.tell({ event: { type: "title", title: info.title } });
		} else if (event.type === "session.deleted") {
			end(agent, { type: "close" });
			agents.delete(id);
		} else if (event.type === "session.status") {
			const { status } = event.properties;
			if (status.type === "retry") forward({ status });
			else if (status.type === "busy" && !agent.running) start(id, agent);
			else if (status.type === "idle" && agent.running) end(agent, { type, status }, !agent.info?.parentID);
		} else if (event.type === "message.part.updated") {
			const { part } = event.properties;
			if (agent.running && isNews(agent, part)) forward({ part });
			if (part.type === "tool" && part.state.status === "running") {
				agent.outputs.wrote(part.callID, part.state.metadata?.output);
			}
		} else if (event.type === "session.error") {
			const { error } = event.properties;
			forward({ error: { name: error?.name, status: error?.name === "APIError" ? error.data.statusCode : undefined } });
		} else if (forwarded.test(type)) forward(properties);
	};

	/** Saves a user message, which makes OpenCode call the model again. */
	const resume = (user: UserMessage, text: string) => {
		const parts = [{ type: "text" as const, text, synthetic: true, metadata: { [resumeMark]: true } }];
		return client.session.prompt({ path: { id: user.sessionID }, body: { noReply: true, ...settingsOf(user), parts } });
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
			config.command = { meanwhile: ownCommand, ...config.command };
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
			if (sides.has(sessionID)) return;
			const agent = agentOf(sessionID);
			const text = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
			if (!agent.running) agent.prompt = { text, message: message as UserMessage };
		},
		async "chat.headers"({ sessionID, agent, model }, { headers }) {
			sides.route(sessionID, model.providerID, headers);
			agents.get(sessionID)?.bridge?.tell({ event: { type: "chat.headers", agent, model: model.id } });
		},
		async "experimental.chat.messages.transform"(_input, output) {
			const messages = output.messages as Entry[];
			const last = messages.at(-1)?.info;
			if (last && sides.has(last.sessionID)) return sides.edit(last.sessionID, messages);
			const agent = last && agents.get(last.sessionID);
			if (!agent?.running || !last) return;
			const [note] = await Promise.all([agent.started, ...endings]);
			const answer = await agent.bridge?.ask({ event: { type: "experimental.chat.messages.transform" } });
			if (says("stop", answer)) {
				// Waiting keeps the request from going out.
				await briefly(abort(last.sessionID));
				return;
			}
			const text = [agent.said.get(last.id), textOf(note), textOf(answer)].filter(Boolean).join("\n\n");
			if (text) agent.said.set(last.id, text);
			agent.started = undefined;
			agent.user = messages.map(({ info }) => info).findLast((info) => info.role === "user") ?? agent.user;
			agent.edit(messages);
			agent.staged = copyOf(messages);
		},
		async "experimental.text.complete"({ sessionID }, { text }) {
			const agent = agents.get(sessionID);
			if (!agent?.running) return;
			const answer = await agent.bridge?.ask({ event: { type: "experimental.text.complete", text } });
			if (!says("resume", answer) || !agent.running || !agent.user) return;
			await resume(agent.user, textOf(answer));
		},
		async "shell.env"({ sessionID, callID }, { env }) {
			if (!sessionID || !callID) return;
			env[callVariable] = `${sessionID} ${callID}`;
			noticeStoppedCalls();
		},
		async dispose() {
			release();
			for (const agent of agents.values()) if (agent.bridge) end(agent, { type: "close" });
			await Promise.all([...endings, sides.settle()]);
		},
	};
	/** These throw on purpose, which is the only way to keep OpenCode from going on. */
	const refusing: Hooks = {
		async "chat.params"({ sessionID, agent: name, message }, { options }) {
			await sides.admit(sessionID, options);
			const agent = agents.get(sessionID);
			// A title or a compaction is requested under a name of its own.
			if (!agent?.staged || name !== message?.agent) return;
			agent.sent = { messages: agent.staged, user: message as UserMessage };
			agent.onSent?.();
		},
		async "tool.execute.before"({ sessionID }) {
			sides.refuseTool(sessionID);
		},
		async "command.execute.before"({ command, sessionID, arguments: typed }) {
			if (command !== "meanwhile" || config.command?.meanwhile?.description !== ownCommand.description) return;
			const answer = await quietly(() => agents.get(sessionID)?.bridge?.ask({ list: true, command: typed }));
			await toast(answer?.lines);
			throw new Error("/meanwhile is not for the model.");
		},
	};
	const guard =
		(hook: (...args: unknown[]) => unknown) =>
		(...args: unknown[]) =>
			quietly(() => hook(...args));
	return { ...Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, guard(hook)])), ...refusing };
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
