// Writes down what a caller can see of a value.
'use strict'

const { createHash } = require('crypto')
const { Stream } = require('stream')
const { types } = require('util')
const { DEEPEST, MOST_ITEMS, attempt, isPlain, isPrivate, stringify } = require('./basics.cjs')
const { hidden } = require('./wire.cjs')

/** @param {string} text */
const quote = (text) => stringify(text.slice(0, 20000)).replace(/[^ -~]/g, (c) => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'))

/**
 * Gives a sum for the rest of a long one, such as the buffer that an object keeps for its work.
 * @param {ArrayBufferView} view
 */
function bytesOf(view) {
  const most = 300
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength)
  return quote(bytes.toString('latin1', 0, most)) + (bytes.length > most ? ` of ${bytes.length} with the sum ${createHash('sha1').update(bytes).digest('hex').slice(0, 8)}` : '')
}

/** How each promise that a step gave has ended. @type {WeakMap<object, {text: string, value?: unknown, error?: unknown}>} */
const outcomes = new WeakMap()

/**
 * @typedef {{left: number, around: object[], shown: Set<object>}} Budget
 * How many more values may be shown, the objects that have led to the one in hand, and all so far.
 */

/**
 * Writes down what a caller can see of a value.
 * @param {any} thing
 * @param {Budget} budget
 * @returns {string}
 */
function show(thing, depth = 0, budget = { left: 1000, around: [], shown: new Set() }, isField = false) {
  if (--budget.left < 0 || depth > DEEPEST) return '…'
  if (typeof thing === 'string') return thing.includes('globalThis.__probe(') ? 'the code of a function' : quote(thing)
  if (typeof thing === 'function') return 'a function'
  if (typeof thing !== 'object' || thing === null) return Object.is(thing, -0) ? '-0' : String(thing) + (typeof thing === 'bigint' ? 'n' : '')
  if (budget.around.includes(thing)) return '…'
  // A caller who changes plain data that comes twice changes both.
  const isAgain = budget.shown.has(thing) && !Object.isFrozen(thing) && ![thing, ...budget.around].some(isInstance)
  budget.shown.add(thing)
  budget.around.push(thing)
  const shown = showObject(thing, depth, budget, isField)
  budget.around.pop()
  return (isAgain ? 'the same ' : '') + shown
}

/** @type {(thing: any, depth: number, budget: Budget, isField: boolean) => string} */
function showObject(thing, depth, budget, isField) {
  /** @type {(items: Iterable<unknown>) => string} */
  const list = (items) => '[' + Array.from(items).slice(0, MOST_ITEMS).map((item) => show(item, depth + 1, budget)).join(', ') + ']'
  if (types.isPromise(thing)) return outcomes.get(thing)?.text ?? 'a promise'
  if (Array.isArray(thing)) return list(thing.slice(0, MOST_ITEMS)) + (thing.length > MOST_ITEMS ? ` of ${thing.length}` : '')
  if (types.isDate(thing)) return `Date(${thing.getTime()})`
  if (types.isRegExp(thing) || thing instanceof URL || thing instanceof URLSearchParams) return String(thing)
  if (types.isUint8Array(thing)) return `${thing.constructor.name}(${bytesOf(thing)})`
  if (types.isTypedArray(thing)) return `${thing.constructor.name}[${thing.subarray(0, 4 * MOST_ITEMS).join(', ')}]` + (thing.length > 4 * MOST_ITEMS ? ` of ${thing.length}` : '')
  // What is in a buffer further down shows through its views.
  if (types.isAnyArrayBuffer(thing)) return `${thing.constructor.name}(${depth <= 1 ? bytesOf(new Uint8Array(thing)) : thing.byteLength})`
  if (types.isDataView(thing)) return `DataView(${bytesOf(thing)})`
  const className = isPlain(thing) ? (Object.getPrototypeOf(thing) ? '' : 'null-prototype ') : String(thing.constructor?.name ?? '')
  const name = hidden.has(className) && className && !(className in globalThis) ? 'object' : className
  if (['Map', 'Set', 'Headers'].includes(name)) return name + list(thing)
  if (thing instanceof Error && isLanguages(thing)) return thing.name
  const all = thing instanceof Error && Object.hasOwn(thing, 'cause') ? [...new Set(['cause', ...Object.keys(thing)])] : Object.keys(thing)
  // A plain object in a field is often just more fields.
  const keys = all.filter((key) => (isPlain(thing) ? !isField || !hidden.has(key) : !isPrivate(key) && !hidden.has(key) && key !== 'stack'))
  const shown = (isPlain(thing) ? keys : keys.sort()).slice(0, MOST_ITEMS).map((key) => {
    const { get, value } = Object.getOwnPropertyDescriptor(thing, key) ?? {}
    return `${key}: ${get ? 'a getter' : show(value, depth + 1, budget, !isPlain(thing))}`
  })
  if (thing instanceof Stream) shown.push(...['destroyed', 'writableEnded'].filter((key) => Reflect.get(thing, key)))
  const fields = `{${shown.join(', ')}}`
  if (thing instanceof Error) return `${name}(${quote(String(thing.message))})${shown.length > 0 ? fields : ''}`
  const hasWords = depth === 0 && !isPlain(thing) && thing.toString !== Object.prototype.toString
  return name + fields + (hasWords ? ` ${quote(attempt(() => String(thing)) ?? '')}` : '')
}

/** @param {unknown} thing */
const isInstance = (thing) => typeof thing === 'object' && thing !== null && !Array.isArray(thing) && !isPlain(thing)

/**
 * Sums up objects with their private fields, and runs no getter.
 * @param {unknown[]} objects
 */
function digest(objects) {
  let [sum, left] = [0, 400]
  const visited = new Set()
  /** @param {any} thing */
  const add = (thing) => {
    if (--left < 0 || typeof thing === 'function' || visited.has(thing)) return
    if (typeof thing !== 'object' || thing === null) {
      const text = String(thing)
      for (let i = 0; i <= text.length && i < MOST_ITEMS; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 16777619) + 1
      return
    }
    visited.add(thing)
    if (Array.isArray(thing) || types.isTypedArray(thing)) for (let i = 0; i < thing.length && left > 0; i++) add(thing[i])
    else if (types.isMap(thing) || types.isSet(thing)) add([...thing])
    else for (const key of Object.keys(thing)) if (!hidden.has(key) || key[0] === '_') add(Object.getOwnPropertyDescriptor(thing, key)?.value)
  }
  add(objects)
  return sum >>> 0
}

/** The wording of the language's own errors, which is no behaviour. */
const languagesWording =
  /Cannot (read|set|convert|destructure|use|create|assign|mix)|is not (a function|iterable|a constructor)|Invalid (array|string|typed array) length|"size" is out of|allocation failed|call stack|argument must be of type/

/** @param {unknown} error */
const isLanguages = (error) => (error instanceof TypeError || error instanceof RangeError) && languagesWording.test(error.message)

module.exports = { outcomes, show, isInstance, digest, isLanguages, languagesWording }
