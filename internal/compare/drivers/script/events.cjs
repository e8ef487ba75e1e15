// Lets a program listen to the project's emitters, and tells of the events that nobody listens to.
'use strict'

const { EventEmitter } = require('events')
const { setup } = require('./wire.cjs')

/** Those that the old code emits by name. */
const events = new Set(setup.events ?? [])

/**
 * Gives the entries for what a class has from Node's emitter, whose parameters say nothing of their types.
 * @param {string} owner
 */
function listening(owner) {
  const event = { name: 'event', annotation: [...events].sort().map((name) => `'${name}'`).join('|') || 'string' }
  const entry = (/** @type {string} */ name, /** @type {object[]} */ ...parameters) => ({ op: 'call', name, owner, borrowed: true, parameters })
  return [
    ...['on', 'once', 'removeListener'].map((name) => entry(name, event, { name: 'listener', annotation: 'Function' })),
    entry('listenerCount', event),
    entry('emit', { name: 'event', annotation: 'string' }, { name: 'payload', optional: true }),
  ]
}

/**
 * Gives what ends it, since an emitter may outlive its program.
 * @type {(emitter: EventEmitter, tell: (event: string, ...args: unknown[]) => unknown) => () => void}
 */
function overhear(emitter, tell) {
  const { emit } = emitter
  /** @type {(this: unknown, event: string, ...args: unknown[]) => boolean} */
  function value(event, ...args) {
    if (events.has(event)) tell(event, ...args)
    return emit.call(this, event, ...args)
  }
  if (emit !== EventEmitter.prototype.emit || events.size === 0) return () => {}
  Reflect.defineProperty(emitter, 'emit', { value, writable: true, configurable: true })
  return () => void Reflect.deleteProperty(emitter, 'emit')
}

module.exports = { listening, overhear }
