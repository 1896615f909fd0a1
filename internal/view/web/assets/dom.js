// Builds and updates the page. Strings become text nodes and nothing else.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
	const element = document.getElementById(id);
	if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
	return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => Element} */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => Element} */
export const svg = (tag, attributes, ...children) =>
	fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @param {Element} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (value !== undefined && value !== false) setAttribute(element, name, String(value));
	}
	element.append(...nodes(children));
	return element;
}

/** @param {Child[]} children */
function nodes(children) {
	return children.flatMap((child) => (!child ? [] : typeof child === "string" ? new Text(child) : child));
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
	// The content security policy allows a style only by way of the object model.
	if (name === "style" && element instanceof HTMLElement) element.style.cssText = value;
	else element.setAttribute(name, value);
}

/**
 * Makes parent's content equal to children. What is unchanged is not touched,
 * so that focus, a selection and a screen reader's place all survive.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, ...children) {
	const old = [...parent.childNodes];
	const keyed = new Map(old.map((node) => [keyOf(node), node]));
	const unkeyed = old.filter((node) => !keyOf(node));
	arrange(
		parent,
		nodes(children).map((node) => {
			const key = keyOf(node);
			const twin = key ? keyed.get(key) : unkeyed.shift();
			return twin?.nodeName === node.nodeName ? morph(twin, node) : node;
		}),
	);
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/**
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
	if (old.isEqualNode(fresh)) return old;
	if (old instanceof Element && fresh instanceof Element) {
		for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
		for (const { name, value } of fresh.attributes) {
			if (old.getAttribute(name) !== value) setAttribute(old, name, value);
		}
		patch(old, ...fresh.childNodes);
	} else {
		old.nodeValue = fresh.nodeValue;
	}
	return old;
}

/**
 * Makes wanted the children of parent. The one that holds the focus would lose
 * it by moving, so the others move around it.
 * @param {Element} parent
 * @param {Node[]} wanted
 */
export function arrange(parent, wanted) {
	const kept = new Set(wanted);
	for (const node of [...parent.childNodes]) if (!kept.has(node)) node.remove();
	let next = parent.firstChild;
	for (const node of wanted) {
		if (node === next || (node.parentNode === parent && node.contains(document.activeElement))) next = node.nextSibling;
		else parent.insertBefore(node, next);
	}
}

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** @param {number} time */
export const clock = (time) => clockFormat.format(time);

const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

/** @param {number} time */
export const day = (time) => dayFormat.format(time);

/**
 * The time of day, with the date unless that is today's.
 * @param {number} time
 */
export const when = (time) => (day(time) === day(Date.now()) ? clock(time) : `${day(time)}, ${clock(time)}`);
