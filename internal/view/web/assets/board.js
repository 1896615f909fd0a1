// The agents by repository, each with its facts, its lane and its latest card.

/** @import { Agent, Group } from "./types.js" */
/** @import { Commands, Notice } from "./commands.js" */
/** @import { Span } from "./timeline.js" */
/** @import { Threads } from "./threads.js" */
import { arrange, byId, h, morph, patch } from "./dom.js";
import { facts, needsUser, quote, said, sessionButtons } from "./parts.js";
import { axis, lane } from "./timeline.js";

/** @typedef {{ group: Group, agents: Agent[] }} Section */
/** @typedef {{ threads: Threads, commands: Commands }} Sources */

const maxIndent = 4;

export class Board {
	/** The ids of the rows on or near the screen. Only they get a lane and ticking timers. */
	visible = new Set(/** @type {string[]} */ ([]));
	/** The agent that keys act on, and the board's one tab stop. */
	cursor = "";

	#root = byId("groups", HTMLElement);
	#scroller = byId("board", HTMLElement);
	#top = "";
	/** The board has yet to be scrolled to #top, which takes rows and a place on the screen. */
	#restoring = false;
	/** @type {Map<string, { element: Element, stamp: string }>} */
	#rows = new Map();
	/** @type {Map<string, { element: Element, heading: Element, list: Element }>} */
	#sections = new Map();
	#observer;
	#onChange;

	/**
	 * @param {() => void} onChange
	 * @param {(id: string) => void} onOpen
	 */
	constructor(onChange, onOpen) {
		this.#onChange = onChange;
		this.#observer = new IntersectionObserver(
			(changes) => {
				for (const { target, isIntersecting } of changes) {
					if (isIntersecting) this.visible.add(idAt(target));
					else this.visible.delete(idAt(target));
				}
				onChange();
			},
			{ root: this.#scroller, rootMargin: "200px" },
		);
		this.#root.addEventListener("focusin", (event) => {
			this.cursor = idAt(event.target) || this.cursor;
			onChange();
		});
		this.#root.addEventListener("click", (event) => {
			// Dragging over a report to copy it ends in a click too.
			const selecting = !(event.target instanceof HTMLButtonElement) && getSelection()?.isCollapsed === false;
			const command = event.target instanceof HTMLElement && event.target.dataset.verb;
			if (idAt(event.target) && !selecting && !command) onOpen(idAt(event.target));
		});
	}

	/** The agent whose row has the focus, or "". */
	get focused() {
		return idAt(document.activeElement);
	}

	/** The agent whose row the board is scrolled to, or "" at its beginning. */
	get top() {
		if (this.#restoring || !this.#scroller.checkVisibility()) return this.#top;
		const edge = this.#scroller.getBoundingClientRect().top;
		const rows = this.#scroller.scrollTop > 0 ? [...this.#root.querySelectorAll(".agent")] : [];
		this.#top = idAt(rows.find((element) => element.getBoundingClientRect().top >= edge) ?? rows.at(-1) ?? null);
		return this.#top;
	}

	set top(id) {
		this.#restoring = id !== this.top;
		this.#top = id;
	}

	/**
	 * @param {Section[]} sections
	 * @param {Span} span
	 * @param {Sources} sources
	 * @param {string | undefined} openId
	 */
	draw(sections, span, sources, openId) {
		const hadFocus = this.#root.contains(document.activeElement);
		const ids = new Set(sections.flatMap(({ agents }) => agents.map((agent) => agent.id)));
		if (!ids.has(this.cursor)) this.cursor = [...ids][0] ?? "";
		for (const [id, { element }] of this.#rows) {
			if (ids.has(id)) continue;
			this.#observer.unobserve(element);
			this.#rows.delete(id);
			this.visible.delete(id);
		}

		const severalHosts = new Set(sections.map(({ group }) => group.host)).size > 1;
		const before = this.#sections;
		this.#sections = new Map();
		for (const { group, agents } of sections) {
			const key = JSON.stringify([group.host, group.project]);
			const section = before.get(key) ?? newSection();
			this.#sections.set(key, section);
			const namesake = sections.some(({ group: g }) => g !== group && g.host === group.host && g.name === group.name);
			const host = severalHosts && group.host !== group.name && group.host;
			const place = [host, namesake && group.project].filter(Boolean).join(" · ");
			patch(section.heading, h("span", { title: group.project }, group.name), " ", h("small", {}, place));
			arrange(
				section.list,
				agents.map((agent) => this.#row(agent, span, sources, agent.id === openId)),
			);
		}
		arrange(
			this.#root,
			[...this.#sections.values()].map(({ element }) => element),
		);
		patch(byId("axis", HTMLElement), ...axis(span));
		if (hadFocus && !this.#root.contains(document.activeElement)) this.focus();
		if (this.#restoring && ids.size > 0 && this.#scroller.checkVisibility()) {
			this.#restoring = false;
			this.#scroller.scrollTop = 0;
			this.#rows.get(this.#top)?.element.scrollIntoView({ block: "start" });
		}
	}

	/**
	 * @param {Agent} agent
	 * @param {Span} span
	 * @param {Sources} sources
	 * @param {boolean} open
	 */
	#row(agent, span, { threads, commands }, open) {
		const [visible, atCursor] = [this.visible.has(agent.id), agent.id === this.cursor];
		const notice = open ? undefined : commands.notice(agent.id);
		const stamp = [agent.version, agent.depth, open, atCursor, notice?.text].join();
		const old = this.#rows.get(agent.id);
		if (old?.stamp === stamp && !visible) return old.element;

		const { entries = [], earlier } = threads.get(agent.id) ?? {};
		const drawn = visible
			? lane(agent, entries, span, earlier && "Only in its detail pane")
			: h("div", { class: "lane" });
		const element = row(agent, drawn, open, atCursor, notice);
		if (old) morph(old.element, element);
		else this.#observer.observe(element);
		this.#rows.set(agent.id, { element: old?.element ?? element, stamp });
		return old?.element ?? element;
	}

	/** @param {number} by rows, from the cursor */
	move(by) {
		const ids = [...this.#root.querySelectorAll(".agent")].map(idAt);
		this.cursor = ids[Math.max(0, Math.min(ids.length - 1, ids.indexOf(this.cursor) + by))] ?? "";
		this.focus();
		this.#onChange();
	}

	/** @param {ScrollLogicalPosition} block */
	focus(block = "nearest") {
		const element = this.#rows.get(this.cursor)?.element;
		element?.querySelector("button")?.focus({ preventScroll: true });
		element?.scrollIntoView({ block });
	}
}

/** @param {EventTarget | null} target */
function idAt(target) {
	return (target instanceof Element && target.closest(".agent")?.getAttribute("data-id")) || "";
}

function newSection() {
	const [heading, list] = [h("h2"), h("ul")];
	return { element: h("section", {}, heading, list), heading, list };
}

/**
 * @param {Agent} agent
 * @param {Element} drawnLane
 * @param {boolean} open
 * @param {boolean} atCursor
 * @param {Notice | undefined} notice
 */
function row(agent, drawnLane, open, atCursor, notice) {
	const button = {
		type: "button",
		tabindex: atCursor ? 0 : -1,
		"aria-expanded": String(open),
		"aria-controls": "detail",
	};
	return h(
		"li",
		{
			class: agent.endedAt && !agent.yourTurn ? "agent ended" : "agent",
			"data-turn": agent.yourTurn && "",
			"data-id": agent.id,
			"data-state": agent.state,
			"aria-level": agent.depth + 1,
			"aria-current": open && "true",
			style: `--depth: ${Math.min(agent.depth, maxIndent)}`,
		},
		h(
			"div",
			{ class: "seen" },
			h(
				"h3",
				{},
				h("button", button, h("b", { dir: "auto" }, agent.title), " ", h("span", { dir: "auto" }, agent.detail)),
				h("time", {}, agent.elapsed),
			),
			facts(agent, 1),
			(agent.yourTurn || needsUser(agent)) && sessionButtons(agent, atCursor),
			notice && h("p", { class: `notice ${notice.kind}` }, notice.text),
		),
		h(
			"div",
			{ class: "told" },
			drawnLane,
			h("p", { class: "about" }, agent.about),
			!agent.endedAt && agent.card && quote(agent.card),
			agent.said && said(agent.said),
		),
	);
}
