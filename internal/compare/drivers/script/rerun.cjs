// Runs the project's tests with other constants in them, and tells what they get.
'use strict'

const path = require('path')
const { types } = require('util')
const { MOST_ITEMS, attempt, isPlain } = require('./basics.cjs')
const { clock, nextTimer, passTime, timers } = require('./clock.cjs')
const { takeHits } = require('./hits.cjs')
const { load } = require('./load.cjs')
const { isIterator, runDeferred } = require('./run.cjs')
const { isInstance, isLanguages, languagesWording, show } = require('./show.cjs')
const { current, install, listeners, standInNamed, verdicts } = require('./verdicts.cjs')
const { setup, uncaught } = require('./wire.cjs')

const [MOST_LOOKS, LONGEST_LOOK, MOST_PASSES, MOST_TESTS] = [400, 3000, 30000, 1000]
/** A test that has more constants around it than this is one row of a table, which direct calls vary better. */
const MOST_SHARED = 60

/**
 * @typedef {{name: string, path: string, words: string[]}} Description
 * @typedef {Description & {script: Function, route: number[]}} Test
 * A route counts, in each group on the way to a test, what is declared before it. It is empty for a plain script.
 */

/** Thrown to end a test that goes on to do what no caller does. */
const STOP = Symbol('stop')

/**
 * Leaves out what a refactoring is free to change: the class of an iterator, and the names and order in a module.
 * @param {any} thing
 */
function shown(thing) {
  if (isIterator(thing)) return 'an iterator'
  const hasFunctions = typeof thing === 'object' && thing && isPlain(thing) && Object.values(Object.getOwnPropertyDescriptors(thing)).some(({ get, value }) => get || typeof value === 'function')
  return hasFunctions ? 'an object with functions' : show(thing, 0, undefined, true)
}

/** One run of a file. */
class Rerun {
  /** @type {[number, string][]} */
  looks = []
  /** @type {Set<number>} */
  asked = new Set()
  passes = 0
  /** Nothing is seen or reached once it has one. */
  ending = ''
  /** @type {ReturnType<typeof takeHits> | undefined} */
  reached
  /** What its tests and hooks share. */
  context = { timeout() {}, slow() {}, retries() {} }
  /** The route to what is declared next. */
  place = [0]
  /** @type {{route: number[], title: string, body: Function}[]} */
  declared = []
  /** @type {Record<string, Function[]>} */
  hooks = { before: [], after: [] }
  isDeclaring = true

  /**
   * @param {number[]} route leads to the test that is wanted, or to a group of them.
   * @param {Map<number, unknown>} given
   */
  constructor(route, given) {
    this.route = route
    this.given = given
    current.stage = this
  }

  /** @type {(kind: string, title: string, body: Function) => void} */
  declare(kind, title, body) {
    if (kind in this.hooks) return void this.hooks[kind].push(body)
    if (kind === 'skipped') return
    if (!this.isDeclaring) return void this.declared.push({ route: [], title, body })
    const route = [...this.place]
    this.place[route.length - 1]++
    if (this.route.some((turn, depth) => depth < route.length && turn !== route[depth])) return
    if (kind === 'test') return void this.declared.push({ route, title, body })
    const outer = this.place
    this.place = [...route, 0]
    body.call(this.context)
    this.place = outer
  }

  /** @type {(number: number, own: unknown) => unknown} */
  input(number, own) {
    if (++this.passes > MOST_PASSES) throw STOP
    this.asked.add(number)
    return this.given.has(number) ? this.given.get(number) : own
  }

  /** @type {(spot: number, thing: unknown, as?: string) => void} */
  note(spot, thing, as = '') {
    if (this.ending || this.looks.length >= MOST_LOOKS) return
    const isCrash = isLanguages(thing) || (typeof thing === 'string' && languagesWording.test(thing))
    this.looks.push([spot, `${isCrash ? 'crash: ' : ''}${as}${shown(thing)}`.slice(0, LONGEST_LOOK).replaceAll('\n', ' ')])
    if (isCrash) this.end('no error')
  }

  /** @param {string} ending */
  end(ending) {
    this.ending ||= ending
    return (this.reached ??= takeHits())
  }

  stop() {
    this.end('no error')
    throw STOP
  }

  /**
   * Does what a verdict would to the function or the promise that it is about.
   * @type {(spot: number, thing: any) => unknown}
   */
  judge(spot, thing) {
    const { names = [], args = [] } = verdicts.get(thing) ?? {}
    const calls = typeof args[0] === 'function' && names.some((name) => /throw|reject|^(exception|execution)$/i.test(name))
    try {
      const subject = calls ? /** @type {Function} */ (args[0])() : args[0]
      if (types.isPromise(subject)) return subject.then((value) => this.note(spot, value, 'a promise of '), (error) => this.note(spot, error, 'a promise that rejects with '))
      if (calls || names[0] === 'should') this.note(spot, subject)
    } catch (error) {
      if (error === STOP) throw error
      this.note(spot, error, 'throws ')
    }
    return thing
  }

  /** @type {(spot: number, thing: any) => unknown} */
  look(spot, thing) {
    if (verdicts.has(thing)) return this.judge(spot, thing)
    if (listeners.has(thing) && !listeners.get(thing)) listeners.set(thing, (args) => this.note(spot, args, 'a call with '))
    this.note(spot, thing)
    return thing
  }

  /** @param {any} error */
  fail(error) {
    // A real assertion, in a helper of the tests', may show private fields.
    const isOwn = error === STOP || /Assertion/.test(attempt(() => error.name))
    this.end(isOwn ? 'no error' : `${isLanguages(error) || error instanceof ReferenceError ? 'crash: ' : ''}throws ${show(error)}`)
  }

  /**
   * Lets all run that a test or a hook has set off, for as long as it has not said that it is done.
   * @param {Function} body
   */
  async take(body) {
    let isDone = false
    const done = new Proxy(standInNamed('t'), { apply: () => void (isDone = true) })
    const ended = (async () => body.call(this.context, done))()
    ended.then(() => (isDone ||= body.length === 0), (error) => this.fail(error))
    await runDeferred()
    for (let fired = 0; fired < MOST_ITEMS && timers.size > 0 && !isDone && !this.ending; fired++) {
      await passTime(nextTimer().due)
      await runDeferred()
    }
    if (uncaught.length > 0) this.fail(uncaught[0])
  }

  /** @param {Function} script */
  async start(script) {
    uncaught.length = 0
    await this.take(script)
    this.isDeclaring = false
  }

  async runTests() {
    if (this.asked.size > MOST_SHARED) this.asked.clear()
    takeHits()
    for (const hook of this.hooks.before) await this.take(hook)
    // A test may declare further ones.
    for (const { body } of this.declared) if (!this.ending) await this.take(body)
    for (const hook of this.hooks.after) await this.take(hook)
  }
}

const underWay = () => /** @type {Rerun} */ (current.stage)

/** @type {Test[]} */
const tests = []

/**
 * Tests name their files from there.
 * @type {<T>(work: () => Promise<T>) => Promise<T>}
 */
async function insideProject(work) {
  const before = process.cwd()
  process.chdir(setup.tree ?? before)
  try {
    return await work()
  } finally {
    process.chdir(before)
    timers.clear()
  }
}

/** @param {Function} body */
const wordsOf = (body) => [...new Set(String(body).match(/[A-Za-z]\w+/g))]

/**
 * Loads those that the setup names, and describes them.
 * @param {{path: string, name: string}[]} files
 * @param {string[]} sources
 */
async function loadTests(files, sources) {
  install(sources.some((source) => /\.should\b/.test(source)))
  /** @type {Map<string, Function>} */
  const scripts = new Map()
  Object.assign(globalThis, {
    __input: (/** @type {number} */ number, /** @type {unknown} */ own) => underWay().input(number, own),
    __look: (/** @type {number} */ spot, /** @type {unknown} */ thing) => underWay().look(spot, thing),
    __judge: (/** @type {number} */ spot, /** @type {unknown} */ thing) => underWay().judge(spot, thing),
    __open: (/** @type {any} */ thing) => (isInstance(thing) && !thing.toJSON ? underWay().stop() : thing),
    __stop: () => underWay().stop(),
  })
  for (const file of files) {
    Reflect.set(globalThis, '__offer', (/** @type {Function} */ make) => scripts.set(file.name, make(standInNamed('console'))))
    // One that needs more than is here has no tests.
    await load(path.join(setup.root, file.path)).catch(() => {})
  }
  clock.isLoaded = true
  for (const [file, script] of scripts) {
    const listing = new Rerun([], new Map())
    await insideProject(() => listing.start(script))
    const found = listing.declared.length > 0 ? listing.declared.slice(0, MOST_TESTS) : [{ route: [], title: '', body: script }]
    tests.push(...found.map(({ route, title, body }) => ({ name: title, path: file, words: wordsOf(body), script, route })))
  }
  return { tests: tests.map(({ name, path, words }) => ({ name, path, words })) }
}

/**
 * Its account has a line for each look, and one for the end.
 * @type {(number: number, given: Map<number, unknown>) => Promise<import('./run.cjs').Reply>}
 */
async function rerun(number, given) {
  const { script, route } = tests[number]
  const run = new Rerun(route, given)
  takeHits()
  await insideProject(async () => {
    await run.start(script)
    if (route.length > 0 && !run.ending) await run.runTests()
  })
  const { hits, tooLong } = run.end('no error')
  if (tooLong || run.passes > MOST_PASSES) return { saw: '', skipped: true, misuse: true }
  const { ending } = run
  const saw = run.looks.sort(([a], [b]) => a - b).map((look) => look.join(' ') + '\n')
  return { saw: `${saw.join('')}-1 ${ending}`, hits: hits.join(), erred: ending !== 'no error', asked: [...run.asked].map(String) }
}

module.exports = { loadTests, rerun }
