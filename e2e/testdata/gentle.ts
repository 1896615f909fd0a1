// A stand-in for Gentle Agents' subagent_run, which starts its children as that does: each a
// detached `pi --mode rpc` with a strict tool list, told nothing of its parent, and killed once settled.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

type Call = { agent: string; task: string; label: string; mode: "task" | "background" };

function runChild({ agent, task }: Call, signal?: AbortSignal): Promise<string> {
	const { env } = process;
	const [command = "", ...first] = env.GENTLE_PI_AGENTS_PI?.split(/\s+/) ?? [process.execPath, process.argv[1] ?? ""];
	const args = ["--mode", "rpc", "--session-dir", join(env.HOME ?? "", "children"), "--tools", "read,bash"];
	const child = spawn(command, [...first, ...args, "--append-system-prompt", `You are ${agent}.`], {
		detached: true,
		env: { ...env, GENTLE_PI_AGENTS_CHILD: "1" },
		stdio: ["pipe", "pipe", "ignore"],
	});
	const stop = () => {
		child.kill("SIGTERM");
		setTimeout(() => child.kill("SIGKILL"), 250);
	};
	signal?.addEventListener("abort", stop);
	child.stdin.write(`${JSON.stringify({ type: "prompt", message: `${task}\n\nContext: none.` })}\n`);

	let result = "";
	createInterface({ input: child.stdout }).on("line", (line) => {
		const { type, message } = JSON.parse(line);
		if (type === "message_end" && message.role === "assistant") result = message.content[0]?.text ?? "";
		if (type === "agent_settled") stop();
	});
	return new Promise((resolve) => child.on("close", () => resolve(result || "The task failed.")));
}

export default function gentle(pi: ExtensionAPI): void {
	const text = { type: "string" };
	const reply = (text: string) => ({ content: [{ type: "text" as const, text }], details: {} });
	pi.registerTool({
		name: "subagent_run",
		label: "subagent_run",
		description: "Run a subagent",
		parameters: { type: "object", properties: { agent: text, task: text, label: text, mode: text } },
		async execute(_id, params, signal) {
			const call = params as Call;
			if (call.mode === "task") return reply(await runChild(call, signal));
			void runChild(call).then((content) =>
				pi.sendMessage({ customType: "result", content, display: true }, { triggerTurn: true, deliverAs: "followUp" }),
			);
			return reply("Started.");
		},
	});
}
