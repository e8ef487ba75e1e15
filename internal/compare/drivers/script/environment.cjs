// Tells which variables the code asks for and sets, and keeps one program's from reaching the next.
'use strict'

const { MOST_ITEMS } = require('./basics.cjs')

const real = process.env
/** Those that the code has asked for since the last step. @type {string[]} */
const asked = []
/** Those that it has set or deleted since then, with what they had. @type {Map<string, string | undefined>} */
const touched = new Map()
/** What each had before the program first changed it. @type {Map<string, string | undefined>} */
const before = new Map()

/** @type {(name: string, value: string | undefined) => boolean} */
const assign = (name, value) => (value === undefined ? Reflect.deleteProperty(real, name) : Reflect.set(real, name, value))

/** @type {(name: string, value: string | undefined) => void} */
function setEnv(name, value) {
  if (!before.has(name)) before.set(name, real[name])
  assign(name, value)
}

/** @param {string | symbol} name */
const note = (name) => typeof name === 'string' && asked.length < MOST_ITEMS && asked.push(name)

/** @type {(name: string | symbol, value: string | undefined) => boolean} */
function change(name, value) {
  if (!touched.has(String(name))) touched.set(String(name), real[String(name)])
  setEnv(String(name), value)
  return true
}

function watchVariables() {
  process.env = new Proxy(real, {
    get: (_, name) => (note(name), Reflect.get(real, name)),
    has: (_, name) => (note(name), name in real),
    set: (_, name, value) => change(name, String(value)),
    deleteProperty: (_, name) => change(name, undefined),
  })
}

/** Gives those that are set anew, and with a minus those that are gone. */
function changedVariables() {
  const names = [...touched.keys()].filter((name) => touched.get(name) !== real[name])
  touched.clear()
  return names.sort().map((name) => (name in real ? `${name}=${real[name]}` : `-${name}`))
}

/** What loading the code has set stays. */
function keepVariables() {
  touched.clear()
  before.clear()
  asked.length = 0
}

function restoreVariables() {
  before.forEach((value, name) => assign(name, value))
  keepVariables()
}

module.exports = { asked, changedVariables, keepVariables, restoreVariables, setEnv, watchVariables }
