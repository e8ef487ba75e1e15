// Counts the probes that a step passes.
'use strict'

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

/** @param {number} most */
function limitPasses(most) {
  mostPasses = most
}

Reflect.set(globalThis, '__probe', hit)

module.exports = { takeHits, limitPasses }
