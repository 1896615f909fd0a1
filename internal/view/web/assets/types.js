// What the server sends; its Go types have the contracts. Times are Unix
// milliseconds, and 0 where unknown. Every string is text, never markup.

/** @typedef {{ now: number, problem?: string, groups?: Group[], changed?: Agent[] }} Frame */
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
 */

/** @typedef {{ text: string, call: string }} Preview */
/** @typedef {{ kind: string, code?: string, text: string }} Fact */
/** @typedef {{ at: number, heading: string, fields: { label: string, value: string }[] }} Card */

/** @typedef {{ entries: Entry[], shares: Share[], steps?: Table }} Thread */
/** @typedef {{ seq: number, at: number, kind: string, phase?: string, text?: string, card?: Card }} Entry */
/** @typedef {{ phase: string, name: string, ms: number, time: string }} Share */
/** @typedef {{ file: string, problem?: string, rows: Step[], omitted?: number }} Table */
/** @typedef {{ number?: string, name: string, status: string, time?: string, notes?: string }} Step */

export {};
