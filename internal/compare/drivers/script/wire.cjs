// Reads the engine's requests and answers them, and keeps the code from getting in between.
'use strict'

const fs = require('fs')
const { Readable } = require('stream')
const { parse, stringify } = require('./basics.cjs')

/**
 * @typedef {{root: string, paths: string[], hidden: string[], direct: boolean, plain: boolean, readsVariables: boolean, events?: string[], compiled?: Record<string, string>, tree?: string, tests?: {path: string, name: string}[], modules: {path: string, support: boolean}[] | null}} Setup
 */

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
/** The errors that would have ended a caller's process, since a step last took them. @type {unknown[]} */
const uncaught = []
process.on('unhandledRejection', (error) => uncaught.push(error))
process.on('uncaughtException', (error) => uncaught.push(error))

/** @type {Setup} */
const setup = receive()
const hidden = new Set(setup.hidden)

module.exports = { receive, write, answer, exit, setup, hidden, uncaught }
