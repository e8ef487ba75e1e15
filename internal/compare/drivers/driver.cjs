// Describes what can be called in some modules, and then runs the programs that it reads.
'use strict'

const fs = require('fs')
const Module = require('module')
const path = require('path')
const { EventEmitter } = require('events')
const { Duplex, PassThrough, Readable, Stream, Transform, Writable } = require('stream')
const { pathToFileURL } = require('url')
const { promisify, types } = require('util')
const { runInThisContext } = require('vm')
const hooks = require('./hooks.cjs')

/**
 * @typedef {{kind: string, text?: string, type?: string, keys?: Value[], items?: Value[], step?: number, bound?: boolean}} Value
 * @typedef {{op: string, name?: string, on?: Value, args?: {value: Value}[], pauses?: boolean, derived?: boolean, times?: number, fills?: boolean}} Step
 * @typedef {{root: string, paths: string[], hidden: string[], direct: boolean, plain: boolean, compiled?: Record<string, string>, modules: {path: string, support: boolean}[] | null}} Setup
 * @typedef {{private?: boolean, borrowed?: boolean, results?: string[], kinds?: string[]}} Facts
 * @typedef {{saw: string, skipped?: boolean, misuse?: boolean, failed?: boolean, makes?: string[], hits?: string, inner?: number, entries?: object[]}} Reply
 */

const MOST_ITEMS = 100
const DEEPEST = 6
/** More code than this would not fit in a reply. */
const MOST_TRANSPILED = 2e6
const { stringify, parse } = JSON
const { setImmediate, setTimeout } = globalThis

let unread = Buffer.alloc(0)
const chunk = Buffer.alloc(1 << 16)

/** Gives the next request. Reading blocks, so that no timer of the code runs between programs. */
function receive() {
  while (!unread.includes(10)) {
    const length = fs.readSync(0, chunk)
    if (length === 0) exit(0)
    unread = Buffer.concat([unread, chunk.subarray(0, length)])
  }
  const end = unread.indexOf(10)
  const line = unread.toString('utf8', 0, end)
  unread = unread.subarray(end + 1)
  return parse(line)
}

/** @param {string | Uint8Array} text */
function write(text) {
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(fs.writeSync(1, rest))
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EAGAIN') throw error
    }
  }
  return true
}

/** @param {object} message */
const answer = (message) => write('\x01\x02' + stringify(message) + '\n')

const exit = process.exit.bind(process)
process.stdout.write = process.stderr.write = write
process.exit = (code) => {
  throw new Error(`process.exit(${code})`)
}
// Node's own would make reading the requests fail whenever none is waiting. Importing node:process is enough for that.
Object.defineProperty(process, 'stdin', { value: Readable.from([]) })
process.on('unhandledRejection', () => {})
process.on('uncaughtException', () => {})

// The clock moves 10 ms with each step and not otherwise, so that what expires does so on both sides.
let elapsed = 0
const now = () => 1_700_000_000_000 + elapsed
globalThis.Date = new Proxy(Object.assign(Date, { now }), { construct: (date, args, target) => Reflect.construct(date, args.length > 0 ? args : [now()], target) })
performance.now = () => 1000 + elapsed

let isLoaded = false
/** @type {Set<Timeout>} */
const timers = new Set()

/** A timer on that clock, which costs no waiting. */
class Timeout {
  #work
  #delay
  #repeats
  #due = 0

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
    this.#due = elapsed + this.#delay
    timers.add(this)
    return this
  }

  fire() {
    timers.delete(this)
    if (this.#repeats) this.refresh()
    attempt(this.#work)
  }

  ref() {
    return this
  }

  unref() {
    return this
  }
}

for (const kind of /** @type {const} */ (['Timeout', 'Interval'])) {
  const [set, clear] = [globalThis[`set${kind}`], globalThis[`clear${kind}`]]
  /** @type {(work: (...args: unknown[]) => void, delay: number, ...args: unknown[]) => unknown} */
  const start = (work, delay, ...args) => (isLoaded ? new Timeout(() => work(...args), delay, kind === 'Interval') : set(work, delay, ...args))
  /** @type {(delay: number, value: unknown) => Promise<unknown>} */
  const promised = (delay, value) => new Promise((resolve) => start(resolve, delay, value))
  Reflect.set(globalThis, `set${kind}`, Object.assign(start, { [promisify.custom]: promised }))
  Reflect.set(globalThis, `clear${kind}`, (/** @type {any} */ timer) => void (timer instanceof Timeout ? timers.delete(timer) : clear(timer)))
}

const nextTimer = () => [...timers].reduce((first, timer) => (timer.due < first.due ? timer : first))

/** @param {number} until */
async function passTime(until) {
  for (let fired = 0; fired < MOST_ITEMS && timers.size > 0 && nextTimer().due <= until; fired++) {
    elapsed = Math.max(elapsed, nextTimer().due)
    nextTimer().fire()
    await new Promise((resolve) => setImmediate(resolve))
  }
  elapsed = Math.max(elapsed, until)
}

/** @type {Setup} */
const setup = receive()
const hidden = new Set(setup.hidden)
/** How often the step in hand has passed each probe, and which those are. */
const counts = new Uint32Array(1 << 18)
/** @type {number[]} */
const touched = []
/** How often it may pass one, or 0. */
let mostPasses = 0

/** @param {number} probe */
function hit(probe) {
  const count = ++counts[probe]
  if (count === 1) touched.push(probe)
  if (count === mostPasses) throw new Error('it takes too long')
}

function takeHits() {
  const tooLong = mostPasses > 0 && touched.some((probe) => counts[probe] >= mostPasses)
  const hits = touched.map((probe) => probe * 8 + Math.min(32 - Math.clz32(counts[probe]), 7))
  for (const probe of touched.splice(0)) counts[probe] = 0
  return { hits, tooLong }
}

/** What can be called or read, by the name of its entry. @type {Map<string, {holder: any, key: string}>} */
const named = new Map()
/** @type {[string, string, () => unknown][]} */
const exposed = []
Object.assign(globalThis, {
  __probe: hit,
  __expose: (/** @type {string} */ file, /** @type {string} */ name, /** @type {() => unknown} */ get) => exposed.push([file, name, get]),
})

// Loading

const projects = Module.createRequire(path.join(setup.paths[0], 'x.js'))

/**
 * Gives a file as the project's Babel hands it to the tests, if it has one that is set up for that file.
 * @type {(code: string, filename: string) => string | undefined}
 */
const throughBabel = (code, filename) =>
  attempt(() => {
    const babel = projects('@babel/core')
    const config = babel.loadPartialConfig({ filename, cwd: setup.paths[0], envName: 'test', caller: { name: 'tests', supportsStaticESM: false } })
    return config.hasFilesystemConfig() ? babel.transformSync(code, config.options).code : undefined
  })

/** Gives a way from TypeScript, or from what Babel takes, to CommonJS, if the project has one. */
function findTranspiler() {
  /** @type {((code: string, file: string) => string)[]} */
  const ways = [
    (code, fileName) => {
      const compilerOptions = { module: 'commonjs', target: 'es2022', esModuleInterop: true, jsx: 'react', useDefineForClassFields: false }
      return projects('typescript').transpileModule(code, { fileName: fileName.replace(/\.m([jt]s)$/, '.$1'), compilerOptions }).outputText
    },
    (code, file) => projects('esbuild').transformSync(code, { loader: file.endsWith('x') ? 'tsx' : 'ts', format: 'cjs', keepNames: true }).code,
    (code) => projects('sucrase').transform(code, { transforms: ['typescript', 'imports'] }).code,
  ]
  const typed = ways.find((way) => attempt(() => way('let a: 1', 'a.ts')))
  if (!attempt(() => projects.resolve('@babel/core'))) return typed
  return (/** @type {string} */ code, /** @type {string} */ file) => {
    // A bundler's Babel leaves imports as they are.
    const plain = (!typed || /\.jsx?$/.test(file)) && throughBabel(code, file)
    return plain && !hooks.isModule(plain) ? plain : (typed?.(plain || code, file) ?? (plain || code))
  }
}

/**
 * @template T
 * @param {string} request
 * @param {(spelling: string) => T} resolve
 * @returns {T}
 */
const resolveAny = (request, resolve) => resolve((request.startsWith('.') && hooks.spellings(request).find((s) => attempt(() => resolve(s)))) || request)

/** @type {boolean | undefined} */
let transpiles
/** By file, the code that it came to. @type {Record<string, string | undefined>} */
const transpiled = {}

/** Makes require take the project's TypeScript and modules, if it can. */
function startTranspiling() {
  let transpile = setup.compiled ? undefined : findTranspiler()
  const can = Boolean(setup.compiled ?? transpile)
  const loader = /** @type {any} */ (Module)
  const [resolve, loadScript] = [loader._resolveFilename, loader._extensions['.js']]
  loader._resolveFilename = (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) => resolveAny(request, (s) => resolve.call(Module, s, ...rest))
  for (const extension of can ? hooks.EXTENSIONS : []) {
    loader._extensions[extension] = (/** @type {any} */ module, /** @type {string} */ file) => {
      if (!file.startsWith(setup.root) || /\.cjs$/.test(file)) return loadScript(module, file)
      const written = fs.readFileSync(file, 'utf8').replaceAll('import.meta.url', stringify(pathToFileURL(file).href))
      transpiled[file] = setup.compiled?.[file] ?? (transpile ??= findTranspiler())?.(written, file)
      return module._compile(transpiled[file], file, 'commonjs')
    }
  }
  return can
}

/** @param {string} file */
async function load(file) {
  const natively = () => import(pathToFileURL(file).href).then((module) => require.cache[file]?.exports ?? module)
  if (transpiles) return attempt(() => require(file)) ?? natively().catch(() => require(file))
  try {
    return await natively()
  } catch (error) {
    transpiles ??= startTranspiling()
    if (!transpiles) throw error
    return require(file)
  }
}

/**
 * @template T
 * @param {() => T} work
 */
function attempt(work) {
  try {
    return work()
  } catch {
    return undefined
  }
}

// Describing

/** @type {object[]} */
let entries = []
const described = new Set()

/** @param {Function} fn */
const textOf = (fn) => Function.prototype.toString.call(fn)

/** @param {Function} fn */
function isClass(fn) {
  const prototype = (!types.isGeneratorFunction(fn) && fn.prototype) || {}
  const hasMembers = Object.getOwnPropertyNames(prototype).length > 1 || !isPlain(prototype)
  return /^class\b/.test(textOf(fn)) || (/^([A-Z]|$)/.test(fn.name) && hasMembers) || (/^[A-Z]/.test(fn.name) && Boolean(fn.prototype) && /\bthis\.\w+ = /.test(textOf(fn)))
}

/**
 * Names a class that has no name of its own after the field or the file that holds it.
 * @param {string} entry
 */
const classNameFor = (entry) => (entry.replace(/\.\w+:(default)?$/, '').split(/[/:.]/).at(-1) ?? '').replace(/(?:^|[-_])(\w)/g, (_, first) => first.toUpperCase())

/** @param {string} name */
const isPrivate = (name) => name.startsWith('_') || /[a-z]_$/.test(name)

/** @param {any} thing */
const isPlain = (thing) => [null, Object.prototype].includes(Object.getPrototypeOf(thing))

/** @type {(op: string, name: string, owner: string, fn: Function | undefined, facts: Facts) => void} */
function add(op, name, owner, fn, facts) {
  const probe = fn && !/^class\b/.test(textOf(fn)) ? Number(/__probe\((\d+)\)/.exec(textOf(fn))?.[1] ?? 0) : 0
  const parameters = Array.from({ length: fn?.length ?? 0 }, (_, i) => ({ name: `argument${i}` }))
  if (setup.direct || !facts.private) entries.push({ op, name, owner, probe, parameters, ...facts })
}

/** @type {(thing: any, levels: number) => boolean} */
function holdsFunctions(thing, levels) {
  const inner = typeof thing === 'object' && thing ? Object.keys(thing).map((key) => attempt(() => thing[key])) : []
  return inner.some((item) => typeof item === 'function' || (levels > 1 && holdsFunctions(item, levels - 1)))
}

/** @type {(name: string, holder: any, key: string, facts: Facts, depth: number) => void} */
function describe(name, holder, key, facts, depth) {
  const thing = attempt(() => holder[key])
  named.set(name, { holder, key })
  if (typeof thing === 'function' && isClass(thing)) {
    if (thing.name === '') Reflect.defineProperty(thing, 'name', { value: classNameFor(name) })
    const kinds = []
    for (let base = Object.getPrototypeOf(thing); base?.name; base = Object.getPrototypeOf(base)) kinds.push(base.name)
    add('new', name, '', thing, { ...facts, results: [thing.name], kinds })
    describeMembers(thing.name, thing.prototype)
    if (/this instanceof/.test(textOf(thing)) && !/^class\b/.test(textOf(thing))) add('call', name, '', thing, facts)
  } else if (typeof thing === 'function') {
    add('call', name, '', thing, facts)
  } else if (!holdsFunctions(thing, 2 - depth)) {
    return add('get', name, '', undefined, facts)
  }
  for (const inner of depth < 2 ? Object.getOwnPropertyNames(thing) : []) {
    const isBuiltIn = ['length', 'name', 'prototype', 'arguments', 'caller', '__esModule'].includes(inner) && (typeof thing === 'function' || inner[0] === '_')
    const innerFacts = { ...facts, private: facts.private || isPrivate(inner) }
    if (!isBuiltIn) describe(name.replace(/:default$/, ':').replace(/([^:])$/, '$1.') + inner, thing, inner, innerFacts, depth + 1)
  }
}

/**
 * Tells whether a property only waits for a caller's function to take its place.
 * @type {(name: string, value: unknown) => boolean}
 */
function isHook(name, value) {
  if (typeof value !== 'function') return value === null && /^on[A-Za-z]{3}/.test(name)
  return /\{(globalThis.__probe\(\d+\);)?\s*\}$/.test(textOf(value))
}

/**
 * Describes the hooks and the methods that a constructor gives an object, which its class does not have.
 * @type {(owner: string, object: object) => void}
 */
function describeOwn(owner, object) {
  if (described.has(`own of ${owner}`)) return
  described.add(`own of ${owner}`)
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(object))) {
    if (hidden.has(name) || isPrivate(name)) continue
    if (isHook(name, value)) entries.push({ op: 'set', name, owner, borrowed: true, parameters: [{ name, annotation: 'Function' }] })
    else if (typeof value !== 'function' || owner[0] === '{') continue
    else if (value.name.startsWith('bound ')) entries.push({ op: 'call', name, owner, parameters: UNKNOWN_PARAMETERS })
    else if (textOf(value).includes('__probe(') && ['', name].includes(value.name)) add('call', name, owner, value, {})
  }
}

/** Lets a program make the streams that code takes from its caller. */
function offerStreams() {
  const kinds = ['Readable', 'Writable', 'Duplex', 'Transform', 'Stream', 'EventEmitter']
  named.set('stream:PassThrough', { holder: { PassThrough }, key: 'PassThrough' })
  entries.push({ op: 'new', name: 'stream:PassThrough', owner: '', borrowed: true, results: ['PassThrough'], kinds })
  describeMembers('PassThrough', PassThrough.prototype)
  named.set('stream:Readable.from', { holder: Readable, key: 'from' })
  entries.push({ op: 'call', name: 'stream:Readable.from', owner: '', borrowed: true, results: ['Readable'], parameters: [{ name: 'items', annotation: 'number[]|string[]|Buffer[]' }] })
}

/** A bound function hides its own, until a test shows what they are for. */
const UNKNOWN_PARAMETERS = [{ name: 'a' }, { name: 'b', optional: true }, { name: 'c', optional: true }]

const NODES_OWN = [Object, Function, Stream, Readable, Writable, Duplex, Transform].map((made) => made.prototype)
/** @type {Record<string, symbol>} */
const SYMBOLS = { '[Symbol.iterator]': Symbol.iterator, '[Symbol.asyncIterator]': Symbol.asyncIterator }

/** @type {(owner: string, object: object) => void} */
function describeMembers(owner, object) {
  if (described.has(owner)) return
  described.add(owner)
  // A stream's buffers are its own business.
  const seen = new Set(['constructor', 'readableBuffer', 'writableBuffer'])
  if (object instanceof Writable || object instanceof Duplex) {
    entries.push({ op: 'call', name: 'write', owner, borrowed: true, parameters: [{ name: 'chunk' }] })
    entries.push({ op: 'call', name: 'end', owner, borrowed: true, parameters: [{ name: 'chunk', optional: true }] })
    entries.push({ op: 'call', name: 'destroy', owner, borrowed: true, parameters: [{ name: 'error', optional: true, annotation: 'Error' }] })
    seen.add('write').add('end').add('destroy')
  }
  for (let holder = object; holder && !NODES_OWN.includes(holder); holder = Object.getPrototypeOf(holder)) {
    for (const key of [...Object.getOwnPropertyNames(holder), ...Object.values(SYMBOLS)]) {
      const { get, set, value } = Object.getOwnPropertyDescriptor(holder, key) ?? {}
      const name = typeof key === 'string' ? key : `[${key.description}]`
      const fn = get ?? value
      if (seen.has(name) || typeof fn !== 'function') continue
      seen.add(name)
      const facts = { private: isPrivate(name) || hidden.has(name), borrowed: owner[0] === '{' }
      if (!textOf(fn).includes('[native code]')) add(get ? 'get' : 'call', name, owner, fn, facts)
      if (set && !textOf(set).includes('[native code]')) add('set', name, owner, set, facts)
    }
  }
}

/**
 * Names the type of a result that more can be done with.
 * @param {any} thing
 */
function typeOf(thing) {
  if (thing === null || (typeof thing !== 'object' && typeof thing !== 'function')) return ''
  if (Array.isArray(thing)) return listTypeOf(thing[0])
  // A prototype that is written as a literal has no constructor, so its methods tell it, as a plain object's do.
  const isNameless = isPlain(thing) || thing.constructor === Object
  const holder = isPlain(thing) ? thing : Object.getPrototypeOf(thing)
  const methods = Object.keys(holder).filter((key) => typeof Object.getOwnPropertyDescriptor(holder, key)?.value === 'function')
  methods.push(...Object.keys(SYMBOLS).filter((key) => Object.hasOwn(thing, SYMBOLS[key])))
  let name = typeof thing === 'function' ? `{function ${thing.name}}` : isNameless ? `{${methods.sort()}}` : String((bases.get(thing.constructor) ?? thing.constructor)?.name)
  if (name === '{}' || name in globalThis) name = ''
  if (typeof thing === 'function' && !described.has(name)) add('call', '', name, thing, { borrowed: true })
  if (name) describeMembers(name, thing)
  if (name) describeOwn(name, thing)
  return name
}

/**
 * Names the type of a list, if more can be done with its items.
 * @param {unknown} item
 * @returns {string}
 */
function listTypeOf(item) {
  const inner = Array.isArray(item) ? '' : typeOf(item)
  const owner = inner && `[${inner}]`
  if (owner && !described.has(owner)) {
    described.add(owner)
    for (const name of ['0', '1', '-1']) entries.push({ op: 'item', name, owner, results: [inner], borrowed: true })
  }
  return owner
}

// Showing

/** @param {string} text */
const quote = (text) => stringify(text.slice(0, 20000)).replace(/[^ -~]/g, (c) => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'))

/** @param {ArrayBufferView} view */
const bytesOf = (view) => quote(Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString('latin1', 0, 20000))

/** How each promise that a step gave has ended. @type {WeakMap<object, {text: string, value?: unknown, error?: unknown}>} */
const outcomes = new WeakMap()

/**
 * Writes down what a caller can see of a value. The budget ends cycles.
 * @param {any} thing
 * @returns {string}
 */
function show(thing, depth = 0, budget = { left: 1000 }, isField = false) {
  if (--budget.left < 0 || depth > DEEPEST) return '…'
  if (typeof thing === 'string') return quote(thing)
  if (typeof thing === 'function') return 'a function'
  if (typeof thing !== 'object' || thing === null) return Object.is(thing, -0) ? '-0' : String(thing) + (typeof thing === 'bigint' ? 'n' : '')
  /** @type {(items: Iterable<unknown>) => string} */
  const list = (items) => '[' + Array.from(items).slice(0, MOST_ITEMS).map((item) => show(item, depth + 1, budget)).join(', ') + ']'
  if (types.isPromise(thing)) return outcomes.get(thing)?.text ?? 'a promise'
  if (Array.isArray(thing)) return list(thing.slice(0, MOST_ITEMS)) + (thing.length > MOST_ITEMS ? ` of ${thing.length}` : '')
  if (types.isDate(thing)) return `Date(${thing.getTime()})`
  if (types.isRegExp(thing) || thing instanceof URL || thing instanceof URLSearchParams) return String(thing)
  if (types.isUint8Array(thing)) return `${thing.constructor.name}(${bytesOf(thing)})`
  if (types.isTypedArray(thing)) return `${thing.constructor.name}[${thing.subarray(0, 4 * MOST_ITEMS).join(', ')}]` + (thing.length > 4 * MOST_ITEMS ? ` of ${thing.length}` : '')
  // What is in an object's buffer shows through its views.
  if (types.isAnyArrayBuffer(thing)) return `${thing.constructor.name}(${depth === 0 ? bytesOf(new Uint8Array(thing)) : thing.byteLength})`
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

/**
 * The wording of the language's own errors is no behaviour.
 * @param {unknown} error
 */
const isLanguages = (error) =>
  (error instanceof TypeError || error instanceof RangeError) &&
  /Cannot (read|set|convert|destructure|use|create|assign|mix)|is not (a function|iterable|a constructor)|Invalid (array|string) length|call stack|argument must be of type/.test(error.message)

// Running

/** @type {Record<string, (text: string, type?: string) => unknown>} */
const SCALARS = {
  null: () => null,
  undefined: () => undefined,
  bool: (text) => text === 'true',
  int: (text, type) => (type === 'bigint' ? BigInt(text) : Number(text)),
  float: (text) => Number(text),
  text: (text) => text,
  bytes: (text) => Buffer.concat([...text].map((c) => (c >= '\uf780' && c <= '\uf7ff' ? Buffer.of(c.charCodeAt(0) & 255) : Buffer.from(c)))),
}

/** @type {Record<string, (outcome: unknown) => object>} */
const PROMISES = {
  'Promise.resolve': (outcome) => Promise.resolve(outcome),
  'Promise.reject': (outcome) => Promise.reject(outcome),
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

/** The class that each subclass of the driver's stands for. @type {WeakMap<object, Function>} */
const bases = new WeakMap()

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
  /** The containers that were altered, and how to take that back. @type {Map<object, () => void>} */
  undo = new Map()

  /**
   * @param {Value} value
   * @returns {any}
   */
  build(value) {
    const text = (value.text ?? '').replaceAll('\uf800', '\ud800')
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
      made: () => (Object.hasOwn(PROMISES, text) ? PROMISES[text](items[0]) : new (Reflect.get(globalThis, text))(...items)),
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
    } else if (Array.isArray(held) || (isPlain(held) && !typeOf(held))) {
      const [fields, keys] = [Object.getOwnPropertyDescriptors(held), Object.keys(held)]
      const empty = () => (Array.isArray(held) ? Reflect.set(held, 'length', 0) : Object.keys(held).forEach((key) => Reflect.deleteProperty(held, key)))
      this.undo.set(held, () => void (empty(), Object.defineProperties(held, fields)))
      if (depth > 0) keys.forEach((key) => this.alter(fields[key].value, depth - 1, fills))
      empty()
      if (fills && depth > 0 && keys.length === 0) Reflect.set(held, 0, 0)
    }
  }

  /** What was altered may be a table that later programs need. */
  restore() {
    this.undo.forEach(attempt)
  }

  /** @type {(mode: string, table: unknown[], reentry: Value[], bound?: boolean) => (...args: any[]) => unknown} */
  callback(mode, table, reentry, bound) {
    const label = this.functions.size > 0 ? `#${this.functions.size + 1}` : ''
    /** @type {(receiver: unknown, args: any[]) => unknown} */
    const called = (receiver, args) => {
      if (mode === 'order') return Number(args[0] > args[1]) - Number(args[0] < args[1])
      const told = args.map((arg) => show(arg)).join(', ')
      if (this.callbacks.length < MOST_ITEMS) this.callbacks.push(`${label}(${told})` + (bound ? ` on ${receiver === globalThis ? 'undefined' : show(receiver, DEEPEST)}` : ''))
      if (reentry.length > 0 && !this.reentered && this.results.has(reentry[0].step ?? 0)) {
        this.reentered = true
        const call = this.prepare({ op: 'call', on: reentry[0], name: reentry[1].text }, reentry.slice(2).map((v) => this.build(v)))
        this.callbacks.push(`[which got ${show(call())}]`)
      }
      if (mode === 'code') return compiled(String(table[0]))(...args)
      if (mode === 'throw') throw new Error('from the callback')
      if (mode === 'async') return new Promise((resolve) => setImmediate(resolve, args[0])).finally(() => this.callbacks.push('(ended)'))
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
   * Tells of a stream's data, errors and end as of calls to a callback. Where its bytes are cut is no behaviour.
   * @param {EventEmitter} emitter
   */
  listen(emitter) {
    if (!(emitter instanceof Stream) || this.emitters.has(emitter)) return
    this.emitters.add(emitter)
    // One that is only there to be handed on must keep its data until then.
    if (emitter.constructor === Readable) return void emitter.on('error', () => {})
    /** @type {(event: string, ...args: unknown[]) => unknown} */
    const tell = (event, ...args) => this.callbacks.length < MOST_ITEMS && this.callbacks.push(`${event}(${args.map((arg) => show(arg))})`)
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
    if (op === 'set') return () => void (holder[key] = args[0])
    const fn = on && !name ? holder : holder[Object.hasOwn(SYMBOLS, name) ? SYMBOLS[name] : key]
    if (typeof fn !== 'function') throw new Error('it is no function')
    if (derived) return () => new (subclassOf(fn))(...args)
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
    takeHits()
    await passTime(elapsed + (step.op === 'wait' ? args[0] : 10))
    try {
      for (let done = 1; done < (step.times ?? 1); done++) call()
      const value = call()
      if (types.isPromise(value)) follow(value)
      if (step.op !== 'let' && isIterator(value)) await iterate(value, reply, step.pauses ? 1 : MOST_ITEMS / 2)
      this.results.set(index, value)
      if (value instanceof EventEmitter) this.listen(value)
      await this.settle(waits)
      const outcome = types.isPromise(value) ? outcomes.get(value) : { value, error: undefined }
      Object.assign(reply, { saw: reply.saw || show(value), misuse: isLanguages(outcome?.error), makes: [typeOf(outcome?.value)] })
      this.watch(value, index, 0)
      if (!step.on && step.op === 'call') reply.saw += notesOn(step.name ?? '')
    } catch (error) {
      Object.assign(reply, { saw: `${reply.saw}throws ${show(error)}`, failed: true, misuse: isLanguages(error) })
    }
    const { hits, tooLong } = takeHits()
    if (tooLong) return { saw: '', skipped: true, misuse: true }
    reply.hits = hits.join()
    if (hidden.has('callback order')) this.callbacks.sort()
    if (this.callbacks.length > 0) reply.saw += `, and called back with ${hidden.has('callback arguments') ? '' : this.callbacks.join(' ')}`
    if (entries.length > 0) [reply.entries, entries] = [entries, []]
    return reply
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
  for (let turn = 0; turn < 30 && process.getActiveResourcesInfo().includes('Immediate'); turn++) await new Promise((resolve) => setImmediate(resolve))
}

async function idle() {
  for (let turn = 0; turn < 3; turn++) await new Promise((resolve) => setImmediate(resolve))
}

/** @param {any} value */
const isIterator = (value) => typeof value?.next === 'function' && (Symbol.iterator in value || Symbol.asyncIterator in value)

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

async function main() {
  const sources = (setup.modules ?? []).map((module) => fs.readFileSync(path.join(setup.root, module.path), 'utf8'))
  // A token that a module draws as it loads would part the sides on every call that shows it.
  const { random } = Math
  let drawn = 0
  if (!setup.plain) Math.random = () => (isLoaded ? random() : (++drawn * 0.6180339887) % 1)
  // A bundler or the tests' set-up would define these.
  for (const [name] of sources.join().matchAll(/\b(DEBUG|__[A-Z_]+__)\b/g)) Reflect.set(globalThis, name, false)
  const registerHooks = Reflect.get(Module, 'registerHooks')
  if (registerHooks) registerHooks({ resolve: hooks.resolve, load: hooks.load })
  // An older Node needs a thread for them, which is worth its time only for modules.
  else if (sources.some(hooks.isModule)) Module.register?.(pathToFileURL(require.resolve('./hooks.cjs')))
  // Loaders differ on class fields and names, so both sides choose theirs before any file can fail.
  if (setup.modules?.some((module) => /\.[cm]?tsx?$/.test(module.path) && !module.support)) transpiles = startTranspiling()
  /** @type {Record<string, string>} */
  const problems = {}
  for (const module of setup.modules ?? []) {
    try {
      const exports = await load(path.join(setup.root, module.path))
      describe(`${module.path}:`, { exports }, 'exports', { borrowed: module.support }, 0)
    } catch (error) {
      problems[module.path] = String(error).split('\n')[0]
    }
  }
  if (sources.some((source) => /\.pipe\(|stream['"]|\.on\(['"](data|end|finish)/.test(source))) offerStreams()
  for (const [file, name, get] of exposed) {
    const fn = attempt(get)
    if (typeof fn === 'function' && !named.has(`${file}:${name}`)) describe(`${file}:${name}`, { fn }, 'fn', { private: true }, 2)
  }
  const size = Object.values(transpiled).join('').length
  answer({ entries, problems, compiled: size > 0 && size < MOST_TRANSPILED ? transpiled : undefined, process: process.pid })
  isLoaded = true
  for (entries = []; ; ) {
    /** @type {{steps: Step[], quick?: boolean}} */
    const { steps: program, quick = false } = receive()
    mostPasses = quick ? 30000 : 0
    const run = Object.assign(new Run(), { quick })
    elapsed = 0
    for (const [index, step] of program.entries()) {
      // A call is left running if the next is another of the same, as a caller of a pool would.
      const next = program[index + 1]
      const reply = await run.take(index, step, !step.on || !next || next.name !== step.name || next.on?.step !== step.on.step)
      if (!reply.misuse && (!quick || !next)) reply.saw += run.effects(index)
      if (!reply.misuse && quick && !next) reply.inner = attempt(() => digest([...run.results.values()].filter(isInstance)))
      answer(reply)
      if (reply.misuse) break
    }
    timers.clear()
    run.restore()
  }
}

main().catch((error) => {
  write(String(error))
  exit(1)
})
