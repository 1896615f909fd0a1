// The asides that a shim has under way. It uses nothing of Node's, which a mod lacks.

/** `text` is the question on the way in, and the reply on the way back. */
export type Aside = { id: string; agent?: string; question?: boolean; text?: string };
export type AsideReply = {
	text?: string;
	called?: boolean;
	failed?: boolean;
	/** Includes `cachedTokens`. */
	inputTokens?: number;
	cachedTokens?: number;
	outputTokens?: number;
};
type MakeAside = (question: string, signal: AbortSignal, agent: string) => Promise<AsideReply>;

export class Asides {
	private readonly open = new Map<string, AbortController>();
	private readonly make: MakeAside;
	private readonly reply: (aside: Aside & AsideReply) => void;

	constructor(make: MakeAside, reply: (aside: Aside & AsideReply) => void) {
		this.make = make;
		this.reply = reply;
	}

	/** Takes any push. Whatever goes wrong comes back as a failed aside, and nothing is awaited. */
	onPush({ push, aside }: { push?: string; aside?: Aside }): void {
		if (aside && push === "cancel") this.open.get(aside.id)?.abort();
		if (aside && push === "aside") void this.run(aside).catch(() => {});
	}

	cancelAll(): void {
		for (const controller of this.open.values()) controller.abort();
	}

	private async run({ text = "", ...aside }: Aside): Promise<void> {
		const controller = new AbortController();
		this.open.set(aside.id, controller);
		const reply = await this.make(text, controller.signal, aside.agent ?? "").catch(() => ({ failed: true }));
		this.open.delete(aside.id);
		this.reply({ ...aside, ...reply });
	}
}

/** Adds the calls of the agent's last reply, for a harness whose aside leaves that reply's calls out. */
export function withCalls(question: string, calls: readonly { tool: string; input: unknown }[]): string {
	const lines = calls.map(
		({ tool, input }) => `${tool} ${(typeof input === "string" ? input : JSON.stringify(input))?.slice(0, 2000)}`,
	);
	return lines.length ? `${question}\n\nThe calls of your last reply:\n${lines.slice(0, 10).join("\n")}` : question;
}
