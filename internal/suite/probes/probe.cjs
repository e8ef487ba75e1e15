// Notes how each test of node --test, jest or vitest fared, and which watched
// functions ran.
'use strict'

// Tests may mock anything, so these are taken now.
const { openSync, writeSync, closeSync, readFileSync, realpathSync } = require('fs')
const { stringify, parse } = JSON
const { uptime } = process
const Module = require('module')
const path = require('path')
const { fileURLToPath, pathToFileURL } = require('url')

/**
 * @typedef {[number, number]} Position A line and a column.
 * @typedef {{wanted: boolean, record: boolean, parameters: string, body: Position, end: Position}} WatchedFunction
 * @typedef {{path: string, changed: boolean, functions: WatchedFunction[]}} WatchedFile
 * @typedef {{root: string, users: string, records: string, forgive: boolean, files: WatchedFile[]}} Plan
 * @typedef {import('inspector').Debugger.ScriptParsedEventDataType} Script
 */

const NESTED = 'CONTINUOUS_REFACTORING_IN_TESTS'
const WHOLE_FILE = -1

/** @type {Plan} */
let plan

/** @param {object} record */
function note(record) {
  safely(() => {
    const file = openSync(plan.records, 'a')
    writeSync(file, stringify(record) + '\n')
    closeSync(file)
  })
}

/**
 * A probe must never be why a command fails.
 * @param {() => void} work
 */
function safely(work) {
  try {
    work()
  } catch {
    // What it would have told stays unknown.
  }
}

/**
 * @param {string} status
 * @param {string} file
 * @param {string[]} suites
 * @param {string[]} names The test's, and then those of its subtests.
 */
function noteTest(status, file, suites, names) {
  note({ status, test: { language: 'JavaScript', file: asPath(file), suite: suites.join(' '), name: names[0], case: names.slice(1).join('/') } })
}

/** @param {string} url */
function asPath(url) {
  return url.startsWith('file:') ? fileURLToPath(url) : url
}

/**
 * @typedef {object} NodeTest
 * @property {string} name
 * @property {NodeTest | null} parent
 * @property {{file?: string}} [loc]
 * @property {boolean} passed
 * @property {boolean} skipped
 * @property {boolean} isTodo
 * @property {{failureType?: string, signal?: string} | null} error
 */

// Each of Node's tests is an AsyncResource. A reporter would displace the team's own.
function listNodeTests() {
  const { prototype } = require('async_hooks').AsyncResource
  const run = prototype.runInAsyncScope
  /** @type {Set<NodeTest>} */
  const tests = new Set()
  /** Under --test, each file is one, and has a process of its own. @type {Set<NodeTest>} */
  const files = new Set()
  prototype.runInAsyncScope = function (...args) {
    const test = /** @type {NodeTest} */ (/** @type {unknown} */ (this))
    if (test.constructor.name === 'Test' && test.parent && 'isTodo' in test) {
      process.env[NESTED] = '1'
      tests.add(test)
    } else if (test.constructor.name === 'FileTest') {
      files.add(test)
    }
    return Reflect.apply(run, this, args)
  }
  process.on('exit', () => tests.forEach((test) => safely(() => noteNodeTest(test))))
  if (plan.forgive) process.on('exit', () => safely(() => forgiveNodeTests([...tests], [...files])))
}

/** @type {(tests: NodeTest[], files: NodeTest[]) => void} */
function forgiveNodeTests(tests, files) {
  const cutShort = tests.some((test) => !test.passed && !test.error && !test.skipped && !test.isTodo)
  if (cutShort || files.some(({ error }) => error && (error.signal || error.failureType !== 'subtestsFailed'))) note({ crashed: true })
  const hasThreshold = process.execArgv.some((flag) => /^--test-coverage-(lines|branches|functions)/.test(flag))
  if (!process.env.NODE_TEST_CONTEXT && !hasThreshold && [...tests, ...files].some((test) => test.error)) forgiveExit()
}

function forgiveExit() {
  if (process.exitCode === 1) process.exitCode = 0
}

/** @param {NodeTest} test */
function noteNodeTest(test) {
  /** @type {string[]} */
  const suites = []
  /** @type {string[]} */
  const names = []
  let off = false
  for (let t = test; t.parent; t = t.parent) {
    ;(t.constructor.name === 'Suite' ? suites : names).unshift(t.name)
    off ||= t.skipped || t.isTodo
  }
  const status = off ? 'skipped' : test.passed ? 'passed' : test.error ? 'failed' : 'skipped'
  noteTest(status, process.env.NODE_TEST_CONTEXT ? process.argv[1] : test.loc?.file ?? '', suites, names)
}

/** @typedef {{testFilePath: string, testExecError?: unknown, snapshot: object, testResults: {status: string, ancestorTitles: string[], title: string}[]}} JestFile */

function listJestTests() {
  const loader = /** @type {{_load(request: string): {addResult(all: unknown, file: JestFile): void}}} */ (/** @type {unknown} */ (Module))
  const load = loader._load
  loader._load = function (...args) {
    const loaded = Reflect.apply(load, this, args)
    if (args[0] !== '@jest/test-result') return loaded
    process.env[NESTED] = '1'
    return {
      ...loaded,
      __esModule: true,
      addResult(all, file) {
        safely(() => file.testResults.forEach((t) => noteTest(t.status, file.testFilePath, t.ancestorTitles, [t.title])))
        // All else that jest fails for, such as a coverage threshold, still counts.
        const forgiven = { ...file, numFailingTests: 0, snapshot: { ...file.snapshot, unmatched: 0 } }
        loaded.addResult(all, plan.forgive && !file.testExecError ? forgiven : file)
      },
    }
  }
}

/** @typedef {{name: string, filepath: string, tasks?: VitestTask[], result?: {state: string, errors?: unknown[]}}} VitestTask */

// The sequencer is the one object that vitest both exports and hands its state to.
async function listVitestTests() {
  const entry = Module.createRequire(realpathSync(process.argv[1])).resolve('vitest/package.json')
  const { prototype } = (await import(pathToFileURL(path.join(entry, '../dist/node.js')).href)).BaseSequencer
  const sort = prototype.sort
  /** @type {Set<{getFiles(): VitestTask[], getUnhandledErrors(): unknown[]}>} */
  const states = new Set()
  let forgivable = plan.forgive
  let failed = false
  prototype.sort = function (/** @type {unknown[]} */ ...args) {
    states.add(this.ctx.state)
    const { bail, coverage } = this.ctx.config
    forgivable &&= !bail && !(coverage?.enabled && coverage.thresholds)
    return Reflect.apply(sort, this, args)
  }
  /** @type {(file: string, suites: string[], task: VitestTask) => void} */
  const walk = (file, suites, task) => {
    const state = task.result?.state
    failed ||= state === 'fail'
    forgivable &&= !(task.tasks && task.result?.errors?.length)
    if (task.tasks) task.tasks.forEach((child) => walk(file, [...suites, task.name], child))
    else noteTest(state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped', file, suites.slice(1), [task.name])
  }
  process.on('exit', () => safely(() => states.forEach((state) => state.getFiles().forEach((file) => walk(file.filepath, [], file)))))
  process.on('exit', () => safely(() => forgivable && failed && [...states].every((state) => state.getUnhandledErrors().length === 0) && forgiveExit()))
}

/** @type {(a: Position, b: Position) => boolean} */
const before = (a, b) => a[0] < b[0] || (a[0] === b[0] && a[1] < b[1])

/** @type {(at: import('inspector').Debugger.Location) => Position} */
const positionOf = (at) => [at.lineNumber, at.columnNumber ?? 0]

// Breakpoints alter what V8's coverage reports, so the team's own comes first.
let coverageIsOn = Boolean(process.env.NODE_V8_COVERAGE)

// A breakpoint in each watched function tells that it ran. Taking V8's coverage would
// reset the counts of the team's own.
class Watcher {
  /** @param {WatchedFile[]} files */
  constructor(files) {
    this.files = new Map(files.map((file) => [path.join(plan.root, file.path), file]))
    /** @type {Map<string, {ran: {path: string, function: number}, fn: WatchedFunction}>} */
    this.breakpoints = new Map()
    /** The arguments that each function has had. @type {Map<WatchedFunction, string[]>} */
    this.calls = new Map()
    /** The milliseconds that noting them may still take. What the tests call themselves, and changed files, each have their own. */
    this.allowances = { tests: 1200, changed: 1000, others: 400 }
    /** The scripts with watched files in them. @type {Set<string>} */
    this.scripts = new Set()
    /** The functions that other scripts have called. @type {Set<WatchedFunction>} */
    this.doors = new Set()
    const { Session } = require('inspector')
    const post = Session.prototype.post
    Session.prototype.post = /** @type {typeof post} */ (
      /** @type {(this: unknown, ...args: unknown[]) => unknown} */ (
        function (...args) {
          if (args[0] === 'Profiler.startPreciseCoverage') coverageIsOn = true
          return Reflect.apply(post, this, args)
        }
      )
    )
    this.session = new Session()
    this.session.connect()
    this.session.on('Debugger.scriptParsed', ({ params }) => safely(() => this.parsed(params)))
    this.session.on('Debugger.paused', ({ params }) => safely(() => params.hitBreakpoints?.forEach((id) => this.hit(id, params.callFrames))))
    this.session.post('Debugger.enable')
  }

  /** @param {Script} script */
  parsed(script) {
    const file = asPath(script.url).replace(/\?.*/, '')
    if (file.includes('/node_modules/')) return
    if (plan.users && file.startsWith(plan.users + '/') && file !== process.argv[1]) note({ foreign: file })
    if (!file.startsWith(plan.root + '/') || this.files.size === 0 || coverageIsOn) return
    const locate = this.locator(script, file)
    if (!locate) return
    this.scripts.add(script.scriptId)
    const done = new Set()
    for (const location of this.possibleBreakpoints(script)) {
      const [watched, position] = locate(positionOf(location))
      if (!watched) continue
      if (!done.has(watched)) note({ ran: { path: watched.path, function: WHOLE_FILE }, node: process.execPath })
      done.add(watched)
      const index = watched.functions.map((fn) => !before(position, fn.body) && before(position, fn.end)).lastIndexOf(true)
      const fn = watched.functions[index]
      if (!fn?.wanted || done.has(fn)) continue
      done.add(fn)
      const novel = `(${isNovel})(${stringify(`${watched.path} ${index}`)}, [${fn.parameters}])`
      const condition = fn.record ? `(() => { try { return ${novel} } catch { return true } })()` : ''
      this.session.post('Debugger.setBreakpoint', { location, condition }, (_, set) => {
        if (set) this.breakpoints.set(set.breakpointId, { ran: { path: watched.path, function: index }, fn })
      })
    }
  }

  /**
   * V8 gives a thousand at a time.
   * @param {Script} script
   */
  possibleBreakpoints({ scriptId }) {
    /** @type {import('inspector').Debugger.BreakLocation[]} */
    const all = []
    for (let known = -1; all.length > known; ) {
      known = all.length
      const start = { scriptId, lineNumber: all[known - 1]?.lineNumber ?? 0, columnNumber: all[known - 1]?.columnNumber ?? 0 }
      this.session.post('Debugger.getPossibleBreakpoints', { start }, (_, found) => {
        all.push(...(found?.locations ?? []).filter((at) => known === 0 || before(positionOf(start), positionOf(at))))
      })
    }
    return all
  }

  /**
   * Gives a way from a position in a script to one in a watched file, if it holds any.
   * @param {Script} script
   * @param {string} file
   * @returns {((at: Position) => [WatchedFile | undefined, Position]) | undefined}
   */
  locator(script, file) {
    const own = this.files.get(file)
    const url = script.sourceMapURL
    if (!url) return own && this.isAsWritten(script, file) ? (at) => [own, at] : undefined
    const inline = url.startsWith('data:')
    const mapFile = inline ? file : path.resolve(file, '..', asPath(url))
    const payload = parse(inline ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString() : readFileSync(mapFile, 'utf8'))
    /** @param {string} name */
    const watched = (name) => (own && payload.sources.length === 1 ? own : this.files.get(path.resolve(mapFile, '..', payload.sourceRoot ?? '', asPath(name))))
    if (!payload.sources.some(watched)) return undefined
    const map = new Module.SourceMap(payload)
    return (at) => {
      const entry = /** @type {import('module').SourceMapping} */ (map.findEntry(...at))
      return [entry.generatedLine === at[0] ? watched(entry.originalSource) : undefined, [entry.originalLine, entry.originalColumn]]
    }
  }

  /**
   * A runner may wrap a file, and Node blanks its types. Other changes move its lines.
   * @param {Script} script
   * @param {string} file
   */
  isAsWritten({ scriptId }, file) {
    const written = readFileSync(file, 'utf8').replace(/^\ufeff?(#!.*)?/, '')
    let same = false
    this.session.post('Debugger.getScriptSource', { scriptId }, (_, { scriptSource }) => {
      same = scriptSource.includes(written) || (/\.[cm]?ts$/.test(file) && Boolean(Reflect.get(process.features, 'typescript')) && !scriptSource.includes('cov_'))
    })
    return same
  }

  /** @type {(breakpointId: string, frames: import('inspector').Debugger.CallFrame[]) => void} */
  hit(breakpointId, [{ callFrameId }, caller]) {
    const { ran, fn } = this.breakpoints.get(breakpointId) ?? {}
    if (!fn) return
    const calls = this.calls.get(fn) ?? []
    const started = uptime()
    if (!this.calls.has(fn)) note({ ran })
    this.calls.set(fn, calls)
    if (fn.record) {
      const expression = `(${encode})([${fn.parameters}], 0)`
      this.session.post('Debugger.evaluateOnCallFrame', { callFrameId, expression, returnByValue: true, silent: true }, (_, evaluated) => {
        const text = stringify(evaluated?.result.value)
        if (text && !evaluated.exceptionDetails && !calls.includes(text)) note({ ran, arguments: evaluated.result.value })
        calls.push(text)
      })
    }
    if (!this.scripts.has(caller?.location.scriptId)) this.doors.add(fn)
    const purse = this.doors.has(fn) ? 'tests' : this.files.get(path.join(plan.root, ran?.path ?? ''))?.changed ? 'changed' : 'others'
    // Pausing costs about as much again.
    this.allowances[purse] -= (uptime() - started) * 2000
    if (!fn.record || calls.length >= (this.allowances[purse] > 0 ? 150 : 3)) this.session.post('Debugger.removeBreakpoint', { breakpointId })
  }
}

/**
 * Tells whether a call is worth a pause: one of the first, or the first of its form. Past
 * some thousands, or fewer with huge objects, all are, which soon uses the breakpoint up.
 * It is evaluated as encode is.
 * @param {string} place
 * @param {any[]} args
 */
function isNovel(place, args) {
  const { ArrayBuffer, Object, Symbol, Set, Reflect } = globalThis
  const key = Symbol.for(`continuous-refactoring ${place}`)
  if (!(key in globalThis)) Object.defineProperty(globalThis, key, { value: { calls: 0, keys: 0, forms: new Set() }, configurable: true })
  const seen = Reflect.get(globalThis, key)
  /** @type {(arg: any, depth: number) => string} */
  const formOf = (arg, depth) => {
    if (typeof arg === 'string') return arg.slice(0, 40).replace(/[a-z]+/gi, 'a').replace(/\d+/g, '0')
    if (!arg || typeof arg !== 'object' || depth > 1) return typeof arg === 'boolean' ? `${arg}` : typeof arg
    const isPlain = Object.getPrototypeOf(Object.getPrototypeOf(arg) ?? {}) === null
    // Listing the keys of a buffer takes milliseconds.
    const keys = ArrayBuffer.isView(arg) ? [] : Object.keys(arg)
    seen.keys += keys.length
    return `${keys.slice(0, 12).map((name) => name + (isPlain ? formOf(Object.getOwnPropertyDescriptor(arg, name)?.value, depth + 1) : ''))}`
  }
  const form = args.map((arg) => formOf(arg, 0)).join()
  return ++seen.calls < 20 || seen.calls > 2000 || seen.keys > 1e6 || seen.forms.size < seen.forms.add(form).size
}

/**
 * Describes an argument so that it can be made again. It is evaluated inside the paused
 * function, so it uses nothing around it, and it runs no getter.
 * @param {any} thing
 * @param {number} depth
 * @returns {object}
 */
function encode(thing, depth, budget = { left: 5000 }) {
  const { Object, Array, Number, String } = globalThis
  const each = (/** @type {Iterable<unknown>} */ items) => {
    const first = []
    // The start of a long one still shows its type.
    for (const item of items) if (first.push(encode(item, depth + 1, budget)) === 40) break
    return first
  }
  if (thing === null || thing === undefined) return { kind: `${thing}` }
  if (typeof thing === 'boolean') return { kind: 'bool', text: `${thing}` }
  if (typeof thing === 'number') return { kind: Number.isSafeInteger(thing) ? 'int' : 'float', text: `${thing}` }
  if (typeof thing === 'bigint') return { kind: 'int', type: 'bigint', text: `${thing}` }
  if (typeof thing === 'function') return /^[A-Z]/.test(thing.name) ? { kind: 'unknown' } : { kind: 'func', text: 'same' }
  if (typeof thing === 'string') return { kind: 'text', text: thing.slice(0, 2000) }
  const prototype = typeof thing === 'object' && Object.getPrototypeOf(thing)
  const name = prototype === null ? 'Object' : prototype?.constructor?.name
  if (depth > 9 || --budget.left < 0 || !name) return { kind: 'unknown' }
  if (Object.prototype.toString.call(thing) === '[object Promise]') return { kind: 'made', text: 'Promise.resolve', items: each([1]) }
  if (/^(Float|Int|Uint)(16|32|64)Array$|^Int8Array$/.test(name)) return { kind: 'list', type: name, items: each(thing) }
  if (name === 'Array' || name === 'Set') return { kind: 'list', type: name === 'Set' ? 'set' : '', items: each(thing) }
  if (name === 'Map') return { kind: 'map', type: 'map', keys: each(thing.keys()), items: each(thing.values()) }
  if (name === 'Buffer' || name === 'Uint8Array') return { kind: 'bytes', text: Array.from(thing.subarray(0, 2000), (b) => String.fromCharCode(b > 127 ? b + 0xf700 : b)).join('') }
  if (name === 'Date') return { kind: 'made', text: name, items: each([thing.getTime()]) }
  if (name === 'RegExp') return { kind: 'made', text: name, items: each([thing.source, thing.flags]) }
  if (['URL', 'URLSearchParams', 'Error', 'TypeError'].includes(name)) return { kind: 'made', text: name, items: each([thing.message ?? `${thing}`]) }
  if (name !== 'Object') return { kind: 'object', type: name, text: Object.getPrototypeOf(prototype)?.constructor?.name }
  const fields = Object.entries(Object.getOwnPropertyDescriptors(thing)).filter(([, field]) => field.enumerable)
  // A prototype that is written as a literal has no constructor to name its class.
  const hasMethods = prototype && Object.values(Object.getOwnPropertyDescriptors(prototype)).some((field) => field.enumerable && typeof field.value === 'function')
  if (hasMethods || fields.length > 40 || fields.some(([, field]) => field.get)) return { kind: 'unknown' }
  return { kind: 'map', keys: each(fields.map(([key]) => key)), items: each(fields.map(([, field]) => field.value)) }
}

safely(() => {
  plan = parse(readFileSync(process.env.CONTINUOUS_REFACTORING_PLAN ?? '', 'utf8'))
  const program = process.argv[1] ?? ''
  if (!process.env[NESTED]) {
    listNodeTests()
    if (/jest|react-scripts|craco/.test(program)) listJestTests()
    if (/\/vitest(\.mjs)?$/.test(program)) listVitestTests().catch(() => {})
  }
  const files = plan.files.filter((file) => /\.[cm]?[jt]sx?$/.test(file.path))
  if ((files.length > 0 || plan.users) && !/\/(npm|npx|pnpm|yarn|tsc|eslint)(-cli)?(\.c?js)?$/.test(program)) new Watcher(files)
})
