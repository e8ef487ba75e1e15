// What all parts of the driver need. The globals are taken before the code can replace them.
'use strict'

const MOST_ITEMS = 100
const DEEPEST = 16
const { stringify, parse } = JSON
const { setImmediate, setTimeout } = globalThis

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

/** @param {string} name */
const isPrivate = (name) => name.startsWith('_') || /[a-z]_$/.test(name)

/** @param {any} thing */
const isPlain = (thing) => [null, Object.prototype].includes(Object.getPrototypeOf(thing))

module.exports = { MOST_ITEMS, DEEPEST, stringify, parse, setImmediate, setTimeout, attempt, isPrivate, isPlain }
