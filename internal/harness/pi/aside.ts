// An aside on Pi is the agent's last payload with a tail that Pi encodes. Building it all anew
// would miss the cache, since pi-subagents 0.88.1 changes a child's system prompt on the way.

import type { ExtensionAPI, ExtensionContext, MessageEndEvent } from "@earendil-works/pi-coding-agent";
import type { AsideReply } from "../shim/asides.ts";

type Reply = Extract<MessageEndEvent["message"], { role: "assistant" }>;
type Payload = Record<string, unknown>;
type Item = { role?: string; content?: unknown };
type Level = ReturnType<ExtensionAPI["getThinkingLevel"]>;
type Sent = { payload: Payload; model: ExtensionContext["model"]; level: Level; ended: Set<string>; reply?: Reply };

/** The field that holds the conversation, in each API where a tail can follow it as it is. */
const conversationKeys: Record<string, string | undefined> = {
	"anthropic-messages": "messages",
	"openai-completions": "messages",
	"openai-responses": "input",
	"azure-openai-responses": "input",
	"openai-codex-responses": "input",
};

export const canSplice = (ctx: ExtensionContext) =>
	typeof ctx.modelRegistry?.streamSimple === "function" && conversationKeys[ctx.model?.api ?? ""] !== undefined;

function splice(kept: Payload, encoded: Payload, key: string): Payload {
	const [head, tail] = [kept[key], encoded[key]];
	if (!Array.isArray(head) || !Array.isArray(tail) || kept.model !== encoded.model) throw new Error("another format");
	// What Pi puts ahead of a conversation is in the head already.
	const first = tail.findIndex(({ role }: Item) => role !== "system" && role !== "developer");
	return { ...kept, [key]: [...head, ...tail.slice(first).map(withoutCacheMarks)] };
}

/** The head has as many marks as a request may have. */
function withoutCacheMarks(item: Item): Item {
	if (!Array.isArray(item.content)) return item;
	return { ...item, content: item.content.map(({ cache_control: _, ...block }) => block) };
}

/** Every call needs a result. A real one would be paid for in full. */
function tailOf({ reply, ended }: Sent, question: string) {
	const timestamp = Date.now();
	const results = (reply?.content ?? []).flatMap((block) => {
		if (block.type !== "toolCall") return [];
		const text = ended.has(block.id) ? "(This call has ended. Its result is not shown here.)" : "(No result yet.)";
		const content = [{ type: "text" as const, text }];
		return {
			role: "toolResult" as const,
			toolCallId: block.id,
			toolName: block.name,
			content,
			isError: false,
			timestamp,
		};
	});
	return [...(reply ? [reply] : []), ...results, { role: "user" as const, content: question, timestamp }];
}

/** A session's last request, and what has come of it. */
export class LastRequest {
	private sent?: Sent;
	private expected = false;
	/** Wakes an aside that has come before the first request. */
	private onSent?: () => void;

	turnStarts(): void {
		this.expected = true;
	}

	/** Keeps only a turn's own request. Those that keep the cache warm ask for next to no output. */
	requested(payload: unknown, model: Sent["model"], level: Level): void {
		if (!this.expected) return;
		this.expected = false;
		this.sent = { payload: payload as Payload, model, level, ended: new Set() };
		this.onSent?.();
	}

	replied(reply: Reply): void {
		if (this.sent && reply.stopReason !== "error" && reply.stopReason !== "aborted") this.sent.reply = reply;
	}

	callEnded(id: string): void {
		this.sent?.ended.add(id);
	}

	async ask(ctx: ExtensionContext, question: string, signal: AbortSignal): Promise<AsideReply> {
		if (!this.sent && !ctx.isIdle()) {
			await new Promise<void>((resolve) => {
				this.onSent = resolve;
				signal.addEventListener("abort", () => resolve());
			});
		}
		const { sent } = this;
		const key = conversationKeys[sent?.model?.api ?? ""];
		if (!sent?.model || !key || signal.aborted) return { failed: true };
		const stream = ctx.modelRegistry.streamSimple(
			sent.model,
			{ messages: tailOf(sent, question) },
			{
				reasoning: sent.level === "off" ? undefined : sent.level,
				sessionId: ctx.sessionManager.getSessionId(),
				// These two leave alone what a provider keeps of the agent's thread, on a socket or by its id.
				disableContinuation: true,
				transport: "sse",
				maxRetries: 0,
				signal,
				onPayload: (encoded) => splice(sent.payload, encoded as Payload, key),
			},
		);
		const { content, stopReason, usage } = await stream.result();
		return {
			text: content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n"),
			called: content.some((block) => block.type === "toolCall"),
			failed: stopReason === "error" || stopReason === "aborted",
			inputTokens: usage.input + usage.cacheRead + usage.cacheWrite,
			cachedTokens: usage.cacheRead,
			outputTokens: usage.output,
		};
	}
}
