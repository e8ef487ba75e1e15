// Describes what can be called in some modules, and then runs the programs that it reads.
'use strict'

const fs = require('fs')
const path = require('path')
const { attempt, stringify } = require('./basics.cjs')
const { fixChance, takeOverChance } = require('./chance.cjs')
const { clock, timers } = require('./clock.cjs')
const { describe, entries, named, offerStreams } = require('./describe.cjs')
const { keepVariables, setEnv, watchVariables } = require('./environment.cjs')
const { limitPasses } = require('./hits.cjs')
const { load, prepareToLoad, transpiled } = require('./load.cjs')
const { loadTests, rerun } = require('./rerun.cjs')
const { Run } = require('./run.cjs')
const { digest, isInstance } = require('./show.cjs')
const { answer, exit, receive, setup, write } = require('./wire.cjs')

/** More code than this would not fit in a reply. */
const MOST_TRANSPILED = 2e6

/** The modules' own functions, for direct calls. @type {[string, string, () => unknown][]} */
const exposed = []
Reflect.set(globalThis, '__expose', (/** @type {[string, string, () => unknown]} */ ...told) => exposed.push(told))

/** Stands in for what the kernel refuses, so that code which sets a file's mode can go on. */
function pretendModes() {
  /** @type {(file: string | number, mode: unknown, done: (error: unknown) => void) => void} */
  const chmod = (file, _, done) => (typeof file === 'number' ? fs.fstat(file, (error) => done(error)) : fs.access(file, done))
  Object.assign(fs, { chmod, fchmod: chmod, chmodSync: (/** @type {string} */ file) => fs.accessSync(file), fchmodSync() {} })
  Object.assign(fs.promises, { chmod: (/** @type {string} */ file) => fs.promises.access(file) })
  const { open } = fs.promises
  fs.promises.open = async (...args) => Object.assign(await open(...args), { chmod: async () => {} })
  require('module').syncBuiltinESMExports()
}

function offerSetEnv() {
  keepVariables()
  named.set('process:setEnv', { holder: { setEnv }, key: 'setEnv' })
  entries.push({ op: 'call', name: 'process:setEnv', owner: '', borrowed: true, parameters: ['name', 'value'].map((name) => ({ name, annotation: 'string' })) })
}

async function main() {
  pretendModes()
  if (!setup.plain) takeOverChance()
  // A token that a module draws as it loads would part the sides on every call that shows it.
  fixChance(1)
  if (setup.readsVariables) watchVariables()
  const sources = [...(setup.modules ?? []), ...(setup.tests ?? [])].map((module) => fs.readFileSync(path.join(setup.root, module.path), 'utf8'))
  prepareToLoad(sources)
  /** @type {Record<string, string>} */
  const problems = {}
  const found = setup.tests && (await loadTests(setup.tests, sources))
  for (const module of found ? [] : (setup.modules ?? [])) {
    try {
      const exports = await load(path.join(setup.root, module.path))
      describe(`${module.path}:`, { exports }, 'exports', { borrowed: module.support }, 0)
    } catch (error) {
      problems[module.path] = String(error).split('\n')[0]
    }
  }
  if (sources.some((source) => /\.pipe\(|stream['"]|\.on\(['"](data|end|finish)/.test(source))) offerStreams()
  if (setup.readsVariables) offerSetEnv()
  for (const [file, name, get] of exposed) {
    const fn = attempt(get)
    if (typeof fn === 'function' && !named.has(`${file}:${name}`)) describe(`${file}:${name}`, { fn }, 'fn', { private: true }, 2)
  }
  const size = Object.values(transpiled).join('').length
  answer({ entries: found ? [] : entries.splice(0), found, problems, compiled: size > 0 && size < MOST_TRANSPILED ? transpiled : undefined, process: process.pid })
  clock.isLoaded = true
  // A stack trace is no behaviour, even where the code makes a sum of it.
  Error.prepareStackTrace = (error) => attempt(() => String(error)) + '\n    at caller (caller.js:1:1)'.repeat(6)
  for (;;) {
    /** @type {{steps: import('./run.cjs').Step[], quick?: boolean}} */
    const { steps: program, quick = false } = receive()
    limitPasses(quick ? 30000 : 0)
    fixChance(quick ? stringify(program).length : 0)
    const run = Object.assign(new Run(), { quick })
    clock.elapsed = 0
    for (const [index, step] of program.entries()) {
      if (step.test) {
        answer(await rerun(step.test.number, new Map(step.args?.map((arg) => [Number(arg.keyword), run.build(arg.value)]))))
        continue
      }
      // A call is left running if the next is another of the same, as a caller of a pool would.
      const next = program[index + 1]
      const reply = await run.take(index, step, !step.on || !next || next.name !== step.name || next.on?.step !== step.on.step)
      if (!reply.misuse && (!quick || !next)) reply.saw += run.effects(index)
      if (!reply.misuse && quick && !next) reply.inner = attempt(() => digest([...run.results.values()].filter(isInstance)))
      if (step.fan && !reply.skipped) reply.fan = attempt(() => step.fan && run.fanOut(step, step.fan))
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
