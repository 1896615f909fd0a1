// The shim's end of the `meanwhile bridge` child.

import { type ChildProcess, spawn } from "node:child_process";
import * as fs from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";
import type { Aside, AsideReply } from "./asides.ts";

const executable: string = "@EXECUTABLE@";
/** The bridge gives up on the daemon long before. This is for a bridge that hangs. */
const patienceMs = 3000;
const maxStarts = 3;
/** Bytes that the bridge has not read yet. Past it, requests are dropped. */
const maxBacklog = 32 << 20;

type Request = {
	id?: number;
	event?: object;
	columns?: number;
	inline?: boolean;
	list?: boolean;
	command?: string;
	replay?: boolean;
	aside?: Aside & AsideReply;
};
type Directive = { kind: string; text?: string };
export type Answer = { id?: number; push?: string; lines?: string[]; aside?: Aside; directives?: Directive[] };
type Unref = { unref?(): void };

/** The child process. It is started on first use, and again if it dies or hangs. */
export class Bridge {
	/** What a new child has to be told again: the last request on each topic, oldest first. */
	private readonly standing = new Map<string, Request>();
	private readonly waiting = new Map<number, (answer?: Answer) => void>();
	private readonly program: string;
	private readonly harness: string;
	private readonly onPush: (push: Answer) => void;
	private child?: ChildProcess;
	/** Children started since the last answer. */
	private starts = 0;
	private closed = false;
	private lastId = 0;

	constructor(program: string, harness: string, onPush: (push: Answer) => void) {
		this.program = program;
		this.harness = harness;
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
		// An upgrade may have deleted the program since the last start.
		const program = findProgram() ?? this.program;
		// Detached, so that it survives a signal to the harness's group and relays its last events.
		const child = spawn(program, ["bridge", this.harness], {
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

export async function quietly<T>(action: () => T): Promise<Awaited<T> | undefined> {
	try {
		return await action();
	} catch {
		return undefined;
	}
}

export function findProgram(): string | undefined {
	const file = process.platform === "win32" ? "meanwhile.exe" : "meanwhile";
	const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
	return [executable, ...folders.map((folder) => join(folder, file))].find((path) => fs.existsSync(path));
}

/** Returns a value that every shim in the process shares under the given key. */
export function shared<T>(key: string, initial: T): T {
	const all = globalThis as unknown as Record<symbol, T | undefined>;
	const value = all[Symbol.for(key)] ?? initial;
	all[Symbol.for(key)] = value;
	return value;
}
