// Draws meanwhile's row in OpenCode. Written by the meanwhile program, which replaces it: do not edit.
//
// A `meanwhile bridge` child pushes the lines for the session that is on screen.

import { stripVTControlCharacters } from "node:util";
import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import { createElement, insert, setProp } from "@opentui/solid";
import { createEffect, createMemo, createSignal, onCleanup } from "solid-js";
import { Bridge, findProgram, shared } from "../shim/bridge.ts";

const margin = 2;

function rows(api: TuiPluginApi, program: string) {
	const [lines, setLines] = createSignal<string[]>([]);
	const viewed = createMemo(() => {
		const route = api.route.current;
		return "params" in route && route.name === "session" ? route.params?.sessionID : undefined;
	});
	createEffect(() => {
		const session = viewed();
		if (!session) return;
		let open = true;
		const bridge = new Bridge(program, "opencode", (push) => {
			if (open && push.push === "rows") setLines((push.lines ?? []).map(stripVTControlCharacters));
		});
		const resize = () => bridge.tell({ columns: api.renderer.width - 2 * margin, inline: true }, "screen");
		bridge.tell({ event: { type: "view", session, directory: process.cwd() } }, "session");
		resize();
		api.renderer.on("resize", resize);
		onCleanup(() => {
			open = false;
			api.renderer.off("resize", resize);
			bridge.close();
			setLines([]);
		});
	});

	const box = createElement("box");
	setProp(box, "paddingLeft", margin);
	insert(box, () =>
		lines().map((line) => {
			const text = createElement("text");
			setProp(text, "fg", api.theme.current.text);
			insert(text, line);
			return text;
		}),
	);
	return box;
}

// OpenCode may load several copies, and reports an error for two with one id.
const copies = shared("meanwhile.opencode.rows", { loaded: 0, drawing: false });
const copy = ++copies.loaded;

export default {
	id: copy === 1 ? "meanwhile" : `meanwhile-${copy}`,
	async tui(api: TuiPluginApi): Promise<void> {
		const program = findProgram();
		if (!program || copies.drawing) return;
		copies.drawing = true;
		api.lifecycle.onDispose(() => {
			copies.drawing = false;
		});
		api.slots.register({ slots: { app_bottom: () => rows(api, program) } });
	},
};
