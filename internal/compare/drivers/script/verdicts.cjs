// Stands in for the runners of tests and for their assertions, so that a test goes on whatever it gets.
'use strict'

/**
 * @typedef {{names: string[], args: unknown[]}} Verdict
 * The names that a test has followed from a stand-in, and all that it has passed on the way.
 * @typedef {{declare(kind: string, title: string, body: Function): void, context: object}} Stage
 */

/** @type {WeakMap<object, Verdict>} */
const verdicts = new WeakMap()
/** By mock function, who is told of its calls. @type {WeakMap<Function, ((args: unknown[]) => void) | undefined>} */
const listeners = new WeakMap()
/** The rerun under way. @type {{stage?: Stage}} */
const current = {}

/** @type {[string, RegExp][]} */
const KINDS = [
  ['skipped', /^(x(it|describe|test)|skip|todo)$/],
  ['group', /^(describe|context|suite)$/],
  ['test', /^(it|test|specify)$/],
  ['before', /^(before(Each|All)?|setup)$/],
  ['after', /^(after(Each|All)?|teardown)$/],
]
const MODIFIERS = ['default', 'only', 'serial', 'concurrent', 'sequential', 'cb', 'always']

/** @param {string[]} names */
const kindOf = (names) => KINDS.find(([, pattern]) => pattern.test(names.at(-1) ?? ''))?.[0]

/** @type {(names: string[], rows: unknown[]) => (title: string, body: Function) => void} */
const forEachRow = (names, rows) => (title, body) => rows.forEach((row) => call({ names, args: [] }, [title, () => (Array.isArray(row) ? body(...row) : body(row))]))

/** @param {Function | undefined} body */
function mockFunction(body) {
  /** @param {unknown[]} args */
  const mock = (...args) => {
    listeners.get(mock)?.(args)
    return body?.(...args)
  }
  listeners.set(mock, undefined)
  return mock
}

/** @type {(verdict: Verdict, passed: any[]) => unknown} */
function call({ names, args }, passed) {
  const [kind, body] = [kindOf(names), passed.filter((arg) => typeof arg === 'function').at(-1)]
  if (names.at(-1) === 'each' && Array.isArray(passed[0])) return forEachRow(names.slice(0, -1), passed[0])
  if (names.at(-1) === 'fn') return mockFunction(body)
  if (passed.some((options) => typeof options === 'object' && options?.skip)) return undefined
  if (kind && body) return void current.stage?.declare(kind, typeof passed[0] === 'string' ? passed[0] : body.name, body)
  return standIn({ names, args: [...args, ...passed] })
}

/** @type {(verdict: Verdict) => any} */
function standIn(verdict) {
  const proxy = new Proxy(() => {}, {
    get(_, name) {
      if (name === 'context' && verdict.names[0] === 't') return current.stage?.context
      if (name === '__esModule') return true
      if (name === Symbol.toPrimitive) return () => ''
      if (typeof name === 'symbol' || name === 'then') return undefined
      return MODIFIERS.includes(name) ? proxy : standIn({ names: [...verdict.names, name], args: verdict.args })
    },
    set(_, name, value) {
      if (name === 'context' && current.stage) current.stage.context = value
      return true
    },
    apply: (_, __, passed) => call(verdict, passed),
  })
  verdicts.set(proxy, verdict)
  return proxy
}

/** @param {string} name */
const standInNamed = (name) => standIn({ names: [name], args: [] })

/** @param {boolean} hasShould */
function install(hasShould) {
  const globals = 'describe xdescribe context suite it xit test xtest specify before beforeEach beforeAll after afterEach afterAll setup teardown expect assert jest vi'
  for (const name of globals.split(' ')) Reflect.set(globalThis, name, standInNamed(name))
  Reflect.set(globalThis, '__runner', standIn({ names: [], args: [] }))
  if (!hasShould) return
  Reflect.defineProperty(Object.prototype, 'should', {
    get() {
      return standIn({ names: ['should'], args: [this] })
    },
    set() {},
  })
}

module.exports = { current, listeners, verdicts, standInNamed, install }
