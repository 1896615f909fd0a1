// The part of Claude Code's interface for mods that ours uses, as of 2.1.358. Its own types are in no package.

type Signal = { signal: AbortSignal };
type Usage = {
	input_tokens: number;
	cache_creation_input_tokens?: number;
	cache_read_input_tokens?: number;
	output_tokens: number;
};
type Completion = { isAnswered: boolean; reason?: string; text?: string; content?: { type: string }[]; usage?: Usage };
type Child = { token: unknown };

type Cost = { cost?: { usd: number } };

export type Engine = {
	agent: { list(): Promise<({ id: string } & Cost)[]> };
	clock: { sleep(ms: number, options?: Signal): Promise<void> };
	command: { register(command: { name: string; description: string; immediate: boolean }): Promise<unknown> };
	model: {
		complete(
			request: { from: { agentId?: string }; prompt: string; timeoutMs: number },
			_: Signal,
		): Promise<Completion>;
	};
	process: {
		hookEnv(): Promise<Record<string, string>>;
		open(request: { argv: string[]; env: Record<string, string> }): Promise<Child>;
		send(request: Child & { text: string }): Promise<void>;
		read(request: Child): Promise<{ stream?: string; text?: string; exit?: object }>;
	};
	session: {
		id(): Promise<string>;
		info(): Promise<{ transcriptPath: string }>;
		usage(): Promise<{ rateLimits: object[] } & Cost>;
	};
	settings: { read(): Promise<{ statusLine?: { padding?: unknown } }> };
	tool: { call(call: { tool: "TaskStop"; task_id: string }): Promise<{ isError?: boolean; deny?: string }> };
	ui: {
		invalidate(event: "ui.render"): void;
		log(text: string): void;
		resolve(event: object): { Box: unknown; Text: unknown };
	};
};

export type Chunk = { kind: string; name?: string; json?: string };
type OfAgent = { agentId?: string };
type Hook<Event, Result = unknown> = ($: Engine, e: Event, next: (e: Event) => Result) => unknown;

export type On = {
	(event: "session.start", hook: Hook<{ isInteractive: boolean }>): void;
	(event: "session.end", hook: Hook<{ reason: string }>): void;
	(event: "command.run", only: { command: string }, hook: Hook<{ args: string }>): void;
	(event: "turn.step", hook: Hook<OfAgent, AsyncIterable<Chunk> & { result: Promise<unknown> }>): void;
	(event: "session.append", only: { door: "notice" }, hook: Hook<OfAgent & { message: { name?: string } }>): void;
	(event: "turn.complete", hook: Hook<OfAgent & { isAborted: boolean }>): void;
	(
		event: "ui.render",
		only: { component: "AgentRow" },
		hook: Hook<{ props: { id: string; label: string; rowIds: string[] } }>,
	): void;
	(
		event: "ui.render",
		only: { component: "StatusLine" },
		hook: Hook<{ props: { text: string | null; maxRows: number; columns: number } }>,
	): void;
	(
		event: "ui.render",
		only: { component: "AbovePrompt" },
		hook: Hook<{ props: { bodyColumns: number; hasSurvey: boolean } }>,
	): void;
};
