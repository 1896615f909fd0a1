// What the server sends; its Go types have the contracts. Times are Unix
// milliseconds, and 0 where unknown. Every string is text, never markup.

/**
 * @typedef {object} Frame
 * @property {number} now
 * @property {string} [problem]
 * @property {Group[]} [groups]
 * @property {Agent[]} [changed]
 * @property {Counts} [counts]
 * @property {boolean} [recaps]
 */

/** @typedef {{ needed?: string, turn?: string, working?: string }} Counts */
/** @typedef {{ name: string, project: string, host: string, ids: string[] }} Group */

/**
 * @typedef {object} Agent
 * @property {string} id
 * @property {string} version
 * @property {number} depth
 * @property {string} name
 * @property {string} label
 * @property {string} title
 * @property {string} detail
 * @property {string} state
 * @property {string} phase
 * @property {number} since
 * @property {number} startedAt
 * @property {number} endedAt
 * @property {string} row
 * @property {string} elapsed
 * @property {string} about
 * @property {Fact[]} [facts]
 * @property {Card} [card]
 * @property {Card} [said]
 * @property {boolean} [asides]
 * @property {Card} [answer]
 * @property {boolean} [call]
 * @property {string} [waits]
 * @property {boolean} [yourTurn]
 * @property {boolean} [jump]
 * @property {boolean} [dismiss]
 */

/** @typedef {{ text: string, call: string }} Preview */
/** @typedef {{ kind: string, code?: string, text: string }} Fact */
/** @typedef {{ at: number, heading: string, fields: { label: string, value: string }[] }} Card */

/** @typedef {{ entries: Entry[], earlier?: boolean, later?: boolean, shares: Share[], steps?: Table }} Thread */
/** @typedef {{ seq: number, at: number, kind: string, phase?: string, text?: string, card?: Card, failed?: boolean }} Entry */
/** @typedef {{ phase: string, name: string, ms: number, time: string }} Share */

/**
 * @typedef {object} Table
 * @property {string} file
 * @property {string} [problem]
 * @property {Step[]} rows
 * @property {number} [omitted]
 * @property {Failure[]} [errors]
 * @property {number} [startedAt]
 * @property {boolean} [later]
 * @property {string} [owner]
 */

/** @typedef {{ at: number, step: string, error: string, recovery: string }} Failure */
/** @typedef {{ number?: string, name: string, status: string, time?: string, notes?: string }} Step */

/** @typedef {{ id: string, heading: string, lines: { text: string, nested?: boolean }[], calls: Calls[] }} Recap */
/** @typedef {{ time: string, count: number, failed: number, name: string }} Calls */

export {};
