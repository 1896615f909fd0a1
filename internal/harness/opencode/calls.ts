import { ChildProcess as Spawned } from "node:child_process";
import { shared } from "../shim/bridge.ts";

/** Tells the daemon which call a process belongs to. */
export const callVariable = "MEANWHILE_CALL";

/** What a shell reports for the signals of `meanwhile stop --call`. */
const exitCodes: Record<string, number | undefined> = { SIGTERM: 143, SIGKILL: 137 };

type Spawning = { spawn?: (this: Spawned, options?: { env?: NodeJS.ProcessEnv }) => unknown };

/**
 * OpenCode 1.19.5 overlooks a command that dies of a signal, and keeps its call open until the
 * timeout. So a call's process that is stopped is given an exit code. No other child is touched.
 */
export function noticeStoppedCalls(): void {
	const state = shared("meanwhile.opencode.calls", { noticing: false });
	const prototype = Spawned.prototype as Spawning;
	const { spawn } = prototype;
	if (state.noticing || !spawn) return;
	state.noticing = true;
	prototype.spawn = function (options) {
		const call = options?.env?.[callVariable];
		if (call && call !== process.env[callVariable]) giveExitCode(this);
		return spawn.call(this, options);
	};
}

function giveExitCode(child: Spawned): void {
	const emit = child.emit.bind(child) as (name: string | symbol, ...args: unknown[]) => boolean;
	child.emit = (name: string | symbol, ...args: unknown[]) => {
		const code = (name === "exit" || name === "close") && args[0] === null ? exitCodes[String(args[1])] : undefined;
		return code ? emit(name, code, null) : emit(name, ...args);
	};
}
