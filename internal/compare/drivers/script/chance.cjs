// Gives both sides the same luck during the search, so that a random id or order drowns nothing else.
// A witness must hold with real chance, since code may draw in another way and behave alike.
'use strict'

const crypto = require('crypto')
const { syncBuiltinESMExports } = require('module')

/** It is 0 for real chance. */
let state = 0

/** @param {number} seed */
function fixChance(seed) {
  state = seed
}

function draw() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0 || 1
  return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32
}

/**
 * Replaces the bytes that the system has drawn.
 * @type {<T>(drawn: T) => T}
 */
function redrawn(drawn) {
  if (state && ArrayBuffer.isView(drawn)) new Uint8Array(drawn.buffer, drawn.byteOffset, drawn.byteLength).forEach((_, i, bytes) => (bytes[i] = 256 * draw()))
  return drawn
}

function takeOverChance() {
  const [{ random }, { randomBytes, randomUUID, webcrypto }] = [Math, crypto]
  const fill = webcrypto.getRandomValues.bind(webcrypto)
  const uuid = () => (state ? 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => Math.floor(16 * draw()).toString(16)) : randomUUID())
  Math.random = () => (state ? draw() : random())
  Object.assign(webcrypto, { getRandomValues: (/** @type {Uint8Array} */ bytes) => redrawn(fill(bytes)), randomUUID: uuid })
  Object.assign(crypto, { randomBytes: (/** @type {[number]} */ ...args) => redrawn(randomBytes(...args)), randomUUID: uuid })
  syncBuiltinESMExports()
}

module.exports = { fixChance, takeOverChance }
