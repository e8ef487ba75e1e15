// Builds a program's arguments, and takes its steps.
'use strict'

const { EventEmitter } = require('events')
const { Stream } = require('stream')
const { types } = require('util')
const { runInThisContext } = require('vm')
const { DEEPEST, MOST_ITEMS, attempt, isPlain, isPrivate, parse, setImmediate, setTimeout, stringify } = require('./basics.cjs')
const { Timeout, clock, holdsProcess, nextTimer, passTime, timers } = require('./clock.cjs')
const { SYMBOLS, bases, entries, named, typeOf } = require('./describe.cjs')
const { asked, changedVariables, restoreVariables } = require('./environment.cjs')
const { overhear } = require('./events.cjs')
const { takeHits } = require('./hits.cjs')
const { isLanguages, outcomes, show } = require('./show.cjs')
const { hidden, setup, uncaught } = require('./wire.cjs')

/**
 * @typedef {{kind: string, text?: string, type?: string, keys?: Value[], items?: Value[], step?: number, length?: number, bound?: boolean}} Value
 * @typedef {{op: string, name?: string, on?: Value, args?: {value: Value, keyword?: string}[], test?: {number: number}, pauses?: boolean, derived?: boolean, times?: number, counts?: boolean, fills?: boolean, busy?: boolean, defers?: boolean, fan?: {argument: number, values: Value[]}}} Step
 * @typedef {{saw: string, skipped?: boolean, misuse?: boolean, erred?: boolean, failed?: boolean, makes?: string[], hits?: string, asked?: string[], inner?: number, entries?: object[], fan?: string[]}} Reply
 */

/** @type {Record<string, (text: string, type?: string) => unknown>} */
const SCALARS = {
  null: () => null,
  undefined: () => undefined,
  bool: (text) => text === 'true',
  int: (text, type) => (type === 'bigint' ? BigInt(text) : Number(text)),
  float: (text) => Number(text),
  text: (text) => text,
  bytes: (text, type) => (type === 'Uint8Array' ? new Uint8Array(bufferOf(text)) : bufferOf(text)),
}

/** @param {string} text */
const bufferOf = (text) => Buffer.concat([...text].map((c) => (c >= '\uf780' && c <= '\uf7ff' ? Buffer.of(c.charCodeAt(0) & 255) : Buffer.from(c))))

/**
 * Keeps a promise that the code passes over from counting as uncaught.
 * @param {Promise<unknown>} promise
 */
function handled(promise) {
  promise.catch(() => {})
  return promise
}

/** What is made without `new`. @type {Record<string, (outcome: unknown) => unknown>} */
const CALLED = {
  'Symbol.for': (name) => Symbol.for(String(name)),
  'Promise.resolve': (outcome) => Promise.resolve(outcome),
  'Promise.reject': (outcome) => handled(Promise.reject(outcome)),
  thenable: (outcome) => ({ then: (/** @type {any[]} */ ...args) => Promise.resolve(outcome).then(...args) }),
}

/** @type {(items: unknown[], type?: string) => Iterable<unknown>} */
function listOf(items, type) {
  if (type === 'sparse') return items.slice(0, -1).concat(Array(1), items.slice(-1))
  if (type?.endsWith('Array')) return new (Reflect.get(globalThis, type))(items)
  return type === 'set' ? new Set(items) : type === 'iterator' ? items.values() : items
}

/** @type {(pairs: [any, any][], type?: string) => object} */
function objectOf(pairs, type) {
  if (type === 'inheriting') return Object.setPrototypeOf(Object.fromEntries(pairs.slice(0, -1)), Object.fromEntries(pairs.slice(-1)))
  return type === 'bare' ? Object.setPrototypeOf(Object.fromEntries(pairs), null) : Object.fromEntries(pairs)
}

/** @type {(args: unknown[], count: number) => unknown[]} */
const counted = (args, count) => args.map((arg) => (typeof arg === 'string' ? arg + count : typeof arg === 'number' ? arg + count : arg))

/** @type {(series: string | Buffer | unknown[], length: number) => unknown} */
function repeated(series, length) {
  if (typeof series === 'string') return series.padEnd(length, series)
  return Buffer.isBuffer(series) ? Buffer.alloc(length, series) : Array.from({ length }, (_, i) => series[i % series.length])
}

/** @type {(a: any, b: any) => number} */
const compare = (a, b) => Number(a > b) - Number(a < b)

/** @param {any} Base */
function subclassOf(Base) {
  class Sub extends Base {}
  bases.set(Sub, Base)
  return /** @type {any} */ (Sub)
}

/** @type {Map<string, Function>} */
const written = new Map()

/**
 * Gives the function of a test's expression or method.
 * @param {string} code
 */
function compiled(code) {
  if (!written.has(code)) written.set(code, attempt(() => runInThisContext(`(${code})`)) ?? Object.values(runInThisContext(`({${code}})`))[0])
  return /** @type {Function} */ (written.get(code))
}

/** In seconds. */
const FAN_TIME = 0.004

/** One program under way. */
class Run {
  /** By step, its result. One that failed has none. @type {Map<number, any>} */
  results = new Map()
  /** The results, and the arguments by their numbers, with how each last looked. @type {{thing: object, step: number, argument: number, seen: string}[]} */
  watched = []
  quick = false
  /** @type {string[]} */
  callbacks = []
  /** Equal callbacks are one function, as when a caller adds a listener and removes it. @type {Map<string, Function>} */
  functions = new Map()
  /** @type {Set<EventEmitter>} */
  emitters = new Set()
  reentered = false
  /** The step before has let time pass, and no timer fire. */
  wasBusy = false
  /** A caller can tell a callback that comes before the call has returned from one that comes later. */
  isInCall = false
  /** The containers that were altered, and how to take that back. @type {Map<object, () => void>} */
  undo = new Map()

  /**
   * @param {Value} value
   * @returns {any}
   */
  build(value) {
    const { text = '', length } = value
    if (length && value.kind !== 'int') return repeated(this.build({ ...value, length: 0 }), length)
    if (Object.hasOwn(SCALARS, value.kind)) return SCALARS[value.kind](text, value.type)
    const items = (value.items ?? []).map((v) => this.build(v))
    if (value.kind === 'func') {
      const key = stringify(value)
      if (!this.functions.has(key)) this.functions.set(key, this.callback(text, items, value.keys ?? [], value.bound))
      return this.functions.get(key)
    }
    const keys = (value.keys ?? []).map((v) => this.build(v))
    const pairs = keys.map((key, i) => /** @type {[any, any]} */ ([key, items[i]]))
    /** @type {Record<string, () => unknown>} */
    const makers = {
      list: () => listOf(items, value.type),
      map: () => (value.type === 'map' ? new Map(pairs) : objectOf(pairs, value.type)),
      record: () => Object.fromEntries(pairs),
      made: () => (Object.hasOwn(CALLED, text) ? CALLED[text](items[0]) : new (Reflect.get(globalThis, text))(...items)),
      ref: () => {
        const held = this.resultOf(value)
        return types.isPromise(held) ? outcomes.get(held)?.value : held
      },
    }
    const made = /** @type {any} */ (makers[value.kind]())
    if (value.type === 'doubling' || value.type === 'cyclic') made[value.kind === 'list' ? made.length : 'again'] = value.type === 'cyclic' ? made : items[0]
    return made
  }

  /** @param {Value} ref */
  resultOf({ step = 0 }) {
    if (!this.results.has(step)) throw new Error('that step failed')
    return this.results.get(step)
  }

  /**
   * Empties a container as a caller may, or fills an empty one, and so those inside it.
   * @type {(held: any, depth: number, fills: boolean) => void}
   */
  alter(held, depth, fills) {
    if (typeof held !== 'object' || !held || this.undo.has(held) || Object.isFrozen(held)) return
    if (types.isMap(held) || types.isSet(held)) {
      const pairs = [...held.entries()]
      this.undo.set(held, () => pairs.forEach(([key, item]) => (types.isMap(held) ? held.set(key, item) : held.add(item))))
      held.clear()
    } else if (types.isUint8Array(held)) {
      const bytes = Uint8Array.from(held)
      this.undo.set(held, () => held.set(bytes))
      held.fill(0)
    } else if (Array.isArray(held) || (isPlain(held) && !typeOf(held))) {
      const [fields, keys] = [Object.getOwnPropertyDescriptors(held), Object.keys(held)]
      const empty = () => (Array.isArray(held) ? Reflect.set(held, 'length', 0) : Object.keys(held).forEach((key) => Reflect.deleteProperty(held, key)))
      this.undo.set(held, () => void (empty(), Object.defineProperties(held, fields)))
      if (depth > 0) keys.forEach((key) => this.alter(fields[key].value, depth - 1, fills))
      empty()
      if (fills && depth > 0 && keys.length === 0) Reflect.set(held, 0, 0)
    }
  }

  /** @param {object} settings */
  keep(settings) {
    const fields = Object.getOwnPropertyDescriptors(settings)
    if (!this.undo.has(settings)) this.undo.set(settings, () => void Object.defineProperties(settings, fields))
  }

  /** What was altered may be a table that later programs need. */
  restore() {
    this.undo.forEach(attempt)
    restoreVariables()
  }

  /** @type {(mode: string, table: unknown[], reentry: Value[], bound?: boolean) => (...args: any[]) => unknown} */
  callback(mode, table, reentry, bound) {
    const label = this.functions.size > 0 ? `#${this.functions.size + 1}` : ''
    let hasLengthened = false
    /** @type {(receiver: unknown, args: any[]) => unknown} */
    const called = (receiver, args) => {
      if (mode === 'order') return table.length > 0 ? compare(args[1], args[0]) : compare(args[0], args[1])
      clock.elapsed += 1
      const told = args.map((arg) => show(arg)).join(', ')
      if (this.callbacks.length < MOST_ITEMS) this.callbacks.push(`${this.isInCall ? '' : 'later '}${label}(${told})` + (bound ? ` on ${receiver === globalThis ? 'undefined' : show(receiver, DEEPEST)}` : ''))
      if (reentry.length > 0 && !this.reentered && this.results.has(reentry[0].step ?? 0)) {
        this.reentered = true
        const call = this.prepare({ op: 'call', on: reentry[0], name: reentry[1].text }, reentry.slice(2).map((v) => this.build(v)))
        this.callbacks.push(`[which got ${show(call())}]`)
      }
      if (mode === 'code') return compiled(String(table[0]))(...args)
      if (mode === 'throw') throw new Error('from the callback')
      if (mode === 'async') return new Promise((resolve) => setImmediate(resolve, args[0])).finally(() => this.callbacks.push('(ended)'))
      if (mode === 'lengthen') {
        if (!hasLengthened && typeof args[1] === 'number' && Array.isArray(args[2]) && args[2][args[1]] === args[0]) hasLengthened = args[2].push(args[0]) > 0
        return undefined
      }
      if (mode === 'same') return args[0]
      if (mode.startsWith('continue')) {
        const next = () => args.filter((arg) => typeof arg === 'function').at(-1)?.(...table)
        return void (mode === 'continue' ? next() : new Timeout(next, 15, false))
      }
      const row = [...told.replaceAll(setup.root, '')].reduce((sum, c) => sum + c.charCodeAt(0), 0) % table.length
      return mode === 'slow' ? new Promise((resolve) => new Timeout(() => resolve(table[row]), 15 + 10 * row, false)) : table[row]
    }
    if (!bound) return (...args) => called(undefined, args)
    return /** @this {unknown} */ function (...args) {
      return called(this, args)
    }
  }

  /**
   * Tells of its events, and of a stream's data, errors and end, as of calls to a callback. Where its bytes are cut is no behaviour.
   * @param {EventEmitter} emitter
   */
  listen(emitter) {
    if (this.emitters.has(emitter)) return
    this.emitters.add(emitter)
    // One that is only there to be handed on must keep its data until then.
    if (emitter.constructor.name === 'Readable') return void emitter.on('error', () => {})
    /** @type {(event: string, ...args: unknown[]) => unknown} */
    const tell = (event, ...args) => this.callbacks.length < MOST_ITEMS && this.callbacks.push(`${event}(${args.map((arg) => show(arg))})`)
    const isStream = emitter instanceof Stream
    const forget = overhear(emitter, (event, ...args) => (isStream && ['data', 'error', 'end'].includes(event)) || tell(event, ...args))
    this.undo.set(forget, forget)
    if (!isStream) return
    emitter.on('error', (error) => tell('error', error)).on('end', () => tell('end'))
    emitter.on('data', (chunk) => {
      if (Reflect.get(emitter, 'readableObjectMode')) return tell('data', chunk)
      const before = this.callbacks.at(-1)?.startsWith('data("') ? parse(String(this.callbacks.pop()).slice('data('.length, -1)) : ''
      return tell('data', before + chunk.toString('latin1'))
    })
  }

  /** @type {(step: Step, args: any[]) => () => any} */
  prepare({ op, name = '', on, derived, fills = false }, args) {
    if (op === 'let' || op === 'write' || op === 'wait') return () => args[0]
    if (on && (op === 'alter' || op === 'scramble')) return this.alter.bind(this, this.resultOf(on), op === 'alter' ? 0 : 3, fills)
    const { holder, key } = on ? { holder: this.build(on), key: name } : /** @type {{holder: any, key: string}} */ (named.get(name))
    if (op === 'resume') return () => holder
    if (op === 'item') return () => holder.at(Number(name))
    if (op === 'get') return () => holder[key]
    if (op === 'set' && !on) this.keep(holder)
    if (op === 'set') return () => void (holder[key] = args[0])
    const fn = on && !name ? holder : holder[Object.hasOwn(SYMBOLS, name) ? SYMBOLS[name] : key]
    if (typeof fn !== 'function') throw new Error('it is no function')
    if (derived) return op === 'new' ? () => new (subclassOf(fn))(...args) : () => fn.apply(subclassOf(holder), args)
    return op === 'new' ? () => new fn(...args) : () => fn.apply(holder, args)
  }

  /** @type {(index: number, step: Step, waits: boolean) => Promise<Reply>} */
  async take(index, step, waits) {
    const args = attempt(() => (step.args ?? []).map((arg) => this.build(arg.value)))
    const call = args && attempt(() => this.prepare(step, args))
    if (!args || !call) return { saw: '', skipped: true }
    if (step.op !== 'let') args.forEach((arg, i) => this.watch(arg, index, i + 1))
    /** @type {Reply} */
    const reply = { saw: '' }
    this.callbacks = []
    this.reentered = false
    uncaught.length = 0
    takeHits()
    const span = step.op === 'wait' ? args[0] : 10
    if (step.busy || this.wasBusy) clock.elapsed += span
    else await passTime(clock.elapsed + span)
    this.wasBusy = Boolean(step.busy)
    try {
      this.isInCall = true
      for (let left = (step.times ?? 1) - 1; left > 0; left--) (step.counts ? this.prepare(step, counted(args, left)) : call)()
      const value = call()
      this.isInCall = false
      if (types.isPromise(value)) follow(value)
      if (step.op !== 'let' && isIterator(value)) await iterate(value, reply, step.defers ? 0 : step.pauses ? 1 : MOST_ITEMS / 2)
      this.results.set(index, value)
      if (value instanceof EventEmitter && !step.defers) this.listen(value)
      await this.settle(waits && !step.busy)
      const outcome = types.isPromise(value) ? outcomes.get(value) : { value, error: undefined }
      Object.assign(reply, { saw: reply.saw || show(value), erred: outcome?.error !== undefined, misuse: isLanguages(outcome?.error), makes: [typeOf(outcome?.value)] })
      this.watch(value, index, 0)
      if (!step.on && step.op === 'call') reply.saw += notesOn(step.name ?? '')
    } catch (error) {
      this.isInCall = false
      Object.assign(reply, { saw: `${reply.saw}throws ${show(error)}`, erred: true, failed: true, misuse: isLanguages(error) })
    }
    const { hits, tooLong } = takeHits()
    if (tooLong) return { saw: '', skipped: true, misuse: true }
    reply.hits = hits.join()
    if (waits && holdsProcess()) reply.saw += ', and a timer keeps the process alive'
    if (asked.length > 0) reply.asked = asked.splice(0)
    for (const variable of changedVariables()) reply.saw += `, and the environment now has ${stringify(variable)}`
    if (uncaught.length > 0) Object.assign(reply, { saw: `${reply.saw}, and left ${show(uncaught[0])} uncaught`, misuse: reply.misuse || isLanguages(uncaught[0]) })
    if (hidden.has('callback order')) this.callbacks.sort()
    if (this.callbacks.length > 0) reply.saw += `, and called back with ${hidden.has('callback arguments') ? '' : this.callbacks.join(' ')}`
    if (entries.length > 0) reply.entries = entries.splice(0)
    return reply
  }

  /**
   * Makes a step's call with each of some values for one argument, for a moment at most.
   * @type {(step: Step, fan: NonNullable<Step['fan']>) => string[]}
   */
  fanOut(step, { argument, values }) {
    const args = (step.args ?? []).map((arg) => this.build(arg.value))
    const [told, until] = [/** @type {string[]} */ ([]), process.uptime() + FAN_TIME]
    for (const value of values) {
      try {
        args[argument] = this.build(value)
        const result = this.prepare(step, args)()
        told.push(show(types.isPromise(result) ? handled(result) : result))
      } catch (error) {
        told.push(isLanguages(error) ? '' : `throws ${show(error)}`)
      }
      if (takeHits().tooLong || process.uptime() > until) break
    }
    return told
  }

  /**
   * Lets all that is ready run, so that the number of awaits is no behaviour.
   * @param {boolean} waits
   */
  async settle(waits) {
    const promises = [...this.results.values()].filter(types.isPromise)
    const isPending = () => promises.some((promise) => !outcomes.has(promise))
    if (promises.length > 0) await new Promise((resolve) => process.nextTick(resolve))
    // Callbacks, and a library's own promises, put work off with no promise that shows it.
    if (waits && this.functions.size + this.emitters.size > 0) await runDeferred()
    for (let turn = 0, sleeps = 0; waits && turn < 30 && isPending(); turn++) {
      await new Promise((resolve) => setImmediate(resolve))
      const active = isPending() ? process.getActiveResourcesInfo() : ['Immediate']
      if (active.includes('Immediate')) continue
      if (timers.size > 0) await passTime(nextTimer().due)
      else if (active.some((name) => /Timeout|Req/.test(name)) && sleeps++ < 2) await new Promise((resolve) => setTimeout(resolve, 5))
      else break
    }
  }

  /** @type {(thing: unknown, step: number, argument: number) => void} */
  watch(thing, step, argument) {
    if (typeof thing !== 'object' || !thing || (argument > 0 && this.watched.some((other) => other.thing === thing))) return
    this.watched.push({ thing, step, argument, seen: this.quick ? '' : show(thing) })
  }

  /**
   * Tells what has changed that a caller holds.
   * @param {number} index
   */
  effects(index) {
    let told = ''
    const shown = new Map()
    for (const held of this.watched) {
      if (!shown.has(held.thing)) shown.set(held.thing, show(held.thing))
      const name = held.argument === 0 ? `v${held.step + 1}` : `argument ${held.argument}${held.step === index ? '' : ` of call ${held.step + 1}`}`
      if (shown.get(held.thing) !== held.seen) told += `, and ${name} is now ${(held.seen = shown.get(held.thing))}`
    }
    return told
  }
}

/**
 * Tells of the numbers that a function keeps on itself for its caller, as an encoder does with the bytes that it wrote.
 * @param {string} name
 */
function notesOn(name) {
  const { holder, key } = /** @type {{holder: any, key: string}} */ (named.get(name))
  const notes = Object.keys(holder[key]).filter((note) => !isPrivate(note) && !hidden.has(note) && typeof Object.getOwnPropertyDescriptor(holder[key], note)?.value === 'number')
  return notes.map((note) => `, with its ${note} at ${holder[key][note]}`).join('')
}

/** @param {Promise<unknown>} promise */
function follow(promise) {
  promise.then(
    (value) => outcomes.set(promise, { value, text: `a promise of ${show(value)}` }),
    (error) => outcomes.set(promise, { error, text: `a promise that rejects with ${show(error)}` }),
  )
}

async function runDeferred() {
  await new Promise((resolve) => process.nextTick(resolve))
  for (let turns = 0; turns < 30; ) {
    const active = process.getActiveResourcesInfo()
    // A file takes as many turns as the system likes, and always ends.
    if (active.some((name) => name.startsWith('FSReq'))) turns = 0
    else if (active.includes('Immediate')) turns++
    else break
    await new Promise((resolve) => setImmediate(resolve))
  }
}

async function idle() {
  for (let turn = 0; turn < 3; turn++) await new Promise((resolve) => setImmediate(resolve))
}

/**
 * A tree or a lexer may also have a `next`, and be iterable.
 * @param {any} value
 */
const isIterator = (value) => typeof value?.next === 'function' && attempt(() => (value[Symbol.iterator] ?? value[Symbol.asyncIterator]).call(value)) === value

/**
 * Takes the first items of an iterator.
 * @type {(value: any, reply: Reply, most: number) => Promise<void>}
 */
async function iterate(value, reply, most) {
  reply.saw = 'an iterator of '
  for (let taken = 0; taken < most; taken++) {
    const next = value.next()
    // An item may be waiting for a later step.
    const item = types.isPromise(next) ? await Promise.race([next, idle()]) : next
    if (!item || item.done) return
    reply.saw += show(item.value) + ', '
  }
}

module.exports = { Run, isIterator, runDeferred }
