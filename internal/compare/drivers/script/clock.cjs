// A clock that moves 10 ms with each step and 1 ms with each callback, so that what expires does so on both sides.
'use strict'

const { promisify } = require('util')
const { MOST_ITEMS, setImmediate } = require('./basics.cjs')
const { uncaught } = require('./wire.cjs')

/** The timers are real until the modules have loaded. */
const clock = { elapsed: 0, isLoaded: false }
const now = () => 1_700_000_000_000 + clock.elapsed
globalThis.Date = new Proxy(Object.assign(Date, { now }), { construct: (date, args, target) => Reflect.construct(date, args.length > 0 ? args : [now()], target) })
performance.now = () => 1000 + clock.elapsed
const nanoseconds = () => BigInt(Math.round(performance.now() * 1e6))
/** @type {(since?: [number, number]) => [number, number]} */
function hrtime([seconds, rest] = [0, 0]) {
  const passed = Number(nanoseconds()) - seconds * 1e9 - rest
  return [Math.floor(passed / 1e9), passed % 1e9]
}
process.hrtime = Object.assign(hrtime, { bigint: nanoseconds })

/** @type {Set<Timeout>} */
const timers = new Set()

/** A timer on that clock, which costs no waiting. */
class Timeout {
  #work
  #delay
  #repeats
  #due = 0
  #holds = true

  /**
   * @param {() => void} work
   * @param {number} delay
   * @param {boolean} repeats
   */
  constructor(work, delay, repeats) {
    this.#work = work
    this.#delay = delay >= 1 && delay < 2 ** 31 ? Number(delay) : 1
    this.#repeats = repeats
    this.refresh()
  }

  get due() {
    return this.#due
  }

  refresh() {
    this.#due = clock.elapsed + this.#delay
    timers.add(this)
    return this
  }

  fire() {
    timers.delete(this)
    if (this.#repeats) this.refresh()
    try {
      this.#work()
    } catch (error) {
      uncaught.push(error)
    }
  }

  ref() {
    this.#holds = true
    return this
  }

  unref() {
    this.#holds = false
    return this
  }

  hasRef() {
    return this.#holds
  }
}

for (const kind of /** @type {const} */ (['Timeout', 'Interval'])) {
  const [set, clear] = [globalThis[`set${kind}`], globalThis[`clear${kind}`]]
  /** @type {(work: (...args: unknown[]) => void, delay: number, ...args: unknown[]) => unknown} */
  const start = (work, delay, ...args) => (clock.isLoaded ? new Timeout(() => work(...args), delay, kind === 'Interval') : set(work, delay, ...args))
  /** @type {(delay: number, value: unknown) => Promise<unknown>} */
  const promised = (delay, value) => new Promise((resolve) => start(resolve, delay, value))
  Reflect.set(globalThis, `set${kind}`, Object.assign(start, { [promisify.custom]: promised }))
  Reflect.set(globalThis, `clear${kind}`, (/** @type {any} */ timer) => void (timer instanceof Timeout ? timers.delete(timer) : clear(timer)))
}

const nextTimer = () => [...timers].reduce((first, timer) => (timer.due < first.due ? timer : first))

const holdsProcess = () => [...timers].some((timer) => timer.hasRef())

/** @param {number} until */
async function passTime(until) {
  for (let fired = 0; fired < MOST_ITEMS && timers.size > 0 && nextTimer().due <= until; fired++) {
    clock.elapsed = Math.max(clock.elapsed, nextTimer().due)
    nextTimer().fire()
    await new Promise((resolve) => setImmediate(resolve))
  }
  clock.elapsed = Math.max(clock.elapsed, until)
}

module.exports = { clock, holdsProcess, timers, Timeout, nextTimer, passTime }
