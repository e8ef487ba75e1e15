// Tells what can be called, of the modules and of what their functions give.
'use strict'

const { EventEmitter } = require('events')
const { Duplex, PassThrough, Readable, Stream, Transform, Writable } = require('stream')
const { types } = require('util')
const { attempt, isPlain, isPrivate } = require('./basics.cjs')
const { listening } = require('./events.cjs')
const { hidden, setup } = require('./wire.cjs')

/**
 * @typedef {{private?: boolean, borrowed?: boolean, ofClass?: boolean, results?: string[], kinds?: string[]}} Facts
 */

/** What can be called or read, by the name of its entry. @type {Map<string, {holder: any, key: string}>} */
const named = new Map()
/** The class that each subclass of the driver's stands for. @type {WeakMap<object, Function>} */
const bases = new WeakMap()
/** @type {object[]} */
const entries = []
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
  if (/(defaults|config|settings|options)$/i.test(key) && !facts.private && typeof thing === 'object' && thing && isPlain(thing) && !Object.isFrozen(thing)) describeSettings(name, thing)
  if (typeof thing === 'function' && isClass(thing)) {
    if (thing.name === '') Reflect.defineProperty(thing, 'name', { value: classNameFor(name) })
    const kinds = []
    for (let base = Object.getPrototypeOf(thing); base?.name; base = Object.getPrototypeOf(base)) kinds.push(base.name)
    add('new', name, '', thing, { ...facts, results: [thing.name], kinds })
    describeMembers(thing.name, thing.prototype)
    if (/this instanceof/.test(textOf(thing)) && !/^class\b/.test(textOf(thing))) add('call', name, '', thing, facts)
  } else if (typeof thing === 'function') {
    add('call', name, '', thing, { ...facts, ofClass: typeof holder === 'function' && isClass(holder) })
  } else if (!holdsFunctions(thing, name.endsWith(':') ? 3 : 2 - depth)) {
    return add('get', name, '', undefined, facts)
  }
  for (const inner of depth < 2 ? Object.getOwnPropertyNames(thing) : []) {
    const isBuiltIn = ['length', 'name', 'prototype', 'arguments', 'caller', '__esModule'].includes(inner) && (typeof thing === 'function' || inner[0] === '_')
    const innerFacts = { ...facts, private: facts.private || isPrivate(inner) }
    // A module's default export is as near as what CommonJS exports.
    const innerDepth = inner === 'default' && name.endsWith(':') && depth === 0 && typeof thing !== 'function' ? 0 : depth + 1
    if (!isBuiltIn) describe(name.replace(/:default$/, ':').replace(/([^:])$/, '$1.') + inner, thing, inner, innerFacts, innerDepth)
  }
}

/**
 * Lets a program change each of those that an object holds for all callers.
 * @type {(holderName: string, holder: object) => void}
 */
function describeSettings(holderName, holder) {
  for (const [key, { value, writable }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
    const name = `${holderName}.${key}`
    const kind = typeof value === 'string' ? 'text' : typeof value === 'boolean' ? 'bool' : Number.isSafeInteger(value) ? 'int' : ''
    if (isPrivate(key) || !writable) continue
    named.set(name, { holder, key })
    if (kind) entries.push({ op: 'set', name, owner: '', borrowed: true, setting: true, parameters: [{ name: key, default: { kind, text: String(value) } }] })
    else if (Array.isArray(value)) entries.push({ op: 'get', name, owner: '', borrowed: true, setting: true })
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
    else if (typeof value !== 'function' || owner[0] === '{' || isClass(value)) continue
    else if (value.name.startsWith('bound ')) entries.push({ op: 'call', name, owner, bound: true })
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

const NODES_OWN = [Object, Function, Stream, Readable, Writable, Duplex, Transform].map((made) => made.prototype)
/** @type {Record<string, symbol>} */
const SYMBOLS = { '[Symbol.iterator]': Symbol.iterator, '[Symbol.asyncIterator]': Symbol.asyncIterator }

/** @type {(owner: string, object: object) => void} */
function describeMembers(owner, object) {
  if (described.has(owner)) return
  described.add(owner)
  // A stream's buffers are its own business.
  const seen = new Set(['constructor', 'readableBuffer', 'writableBuffer'])
  // It may be of the package readable-stream, and none of Node's own.
  if (object instanceof EventEmitter && '_write' in object) {
    entries.push({ op: 'call', name: 'write', owner, borrowed: true, parameters: [{ name: 'chunk' }] })
    entries.push({ op: 'call', name: 'end', owner, borrowed: true, parameters: [{ name: 'chunk', optional: true }] })
    entries.push({ op: 'call', name: 'destroy', owner, borrowed: true, parameters: [{ name: 'error', optional: true, annotation: 'Error' }] })
    seen.add('write').add('end').add('destroy')
  }
  for (let holder = object; holder && !NODES_OWN.includes(holder); holder = Object.getPrototypeOf(holder)) {
    if (holder === EventEmitter.prototype) return void entries.push(...listening(owner).filter(({ name }) => !seen.has(name)))
    for (const key of [...Object.getOwnPropertyNames(holder), ...Object.values(SYMBOLS)]) {
      const { get, set, value } = Object.getOwnPropertyDescriptor(holder, key) ?? {}
      const name = typeof key === 'string' ? key : `[${key.description}]`
      const fn = get ?? value
      // A constructor that is called as a method starts its object anew.
      if (seen.has(name) || typeof fn !== 'function' || (/^[A-Z]/.test(name) && isClass(fn))) continue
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
  const methods = Object.getOwnPropertyNames(isNameless ? holder : {}).filter((key) => key !== 'constructor' && typeof Object.getOwnPropertyDescriptor(holder, key)?.value === 'function')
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

module.exports = { SYMBOLS, named, bases, entries, describe, offerStreams, typeOf }
