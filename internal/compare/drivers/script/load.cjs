// Loads the project's modules as its tests would get them.
'use strict'

const { spawnSync } = require('child_process')
const fs = require('fs')
const Module = require('module')
const path = require('path')
const { pathToFileURL } = require('url')
const { attempt, stringify } = require('./basics.cjs')
const hooks = require('./hooks.cjs')
const { setup } = require('./wire.cjs')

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

/**
 * Gives a package of the project's, or of a tool that it has. pnpm keeps those apart.
 * @param {string} name
 */
function tool(name) {
  const through = (/** @type {string[]} */ owners) => owners.reduce((from, owner) => Module.createRequire(from.resolve(`${owner}/package.json`)), projects)(name)
  return attempt(() => through([])) ?? attempt(() => through(['tsx'])) ?? through(['vitest', 'vite'])
}

/**
 * From version 7, TypeScript is a program, and no library.
 * @type {(code: string, file: string) => string}
 */
function throughCompiler(code, file) {
  const compiler = path.join(projects.resolve('typescript/package.json'), '../bin/tsc')
  const [cwd, name] = [fs.mkdtempSync(path.join(process.env.TMPDIR ?? '', 'tsc')), file.endsWith('x') ? 'code.tsx' : 'code.ts']
  const options = '--noCheck --noResolve --noLib --isolatedModules --ignoreConfig --module commonjs --target es2022 --jsx react --useDefineForClassFields false'
  try {
    fs.writeFileSync(path.join(cwd, name), code)
    const { stdout } = spawnSync(process.execPath, [compiler, name, ...options.split(' ')], { cwd, encoding: 'utf8' })
    const syntaxError = /error TS1\d{3}:.*/.exec(stdout)
    if (syntaxError) throw new SyntaxError(syntaxError[0])
    return fs.readFileSync(path.join(cwd, 'code.js'), 'utf8')
  } finally {
    fs.rmSync(cwd, { recursive: true })
  }
}

/** Gives a way from TypeScript, or from what Babel takes, to CommonJS, if the project has one. */
function findTranspiler() {
  /** @type {((code: string, file: string) => string)[]} */
  const ways = [
    (code, fileName) => {
      const compilerOptions = { module: 'commonjs', target: 'es2022', esModuleInterop: true, jsx: 'react', useDefineForClassFields: false }
      return projects('typescript').transpileModule(code, { fileName: fileName.replace(/\.m([jt]s)$/, '.$1'), compilerOptions }).outputText
    },
    (code, file) => tool('esbuild').transformSync(code, { loader: file.endsWith('x') ? 'tsx' : 'ts', format: 'cjs', keepNames: true }).code,
    (code) => projects('sucrase').transform(code, { transforms: ['typescript', 'imports'] }).code,
    throughCompiler,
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

/** @param {string[]} sources */
function prepareToLoad(sources) {
  // A bundler or the tests' set-up would define these.
  for (const [name] of sources.join().matchAll(/\b(DEBUG|__[A-Z_]+__)\b/g)) Reflect.set(globalThis, name, false)
  const registerHooks = Reflect.get(Module, 'registerHooks')
  if (registerHooks) registerHooks({ resolve: hooks.resolve, load: hooks.load })
  // An older Node needs a thread for them, which is worth its time only for modules.
  else if (sources.some(hooks.isModule)) Module.register?.(pathToFileURL(require.resolve('./hooks.cjs')))
  // Loaders differ on class fields and names, so both sides choose theirs before any file can fail.
  if (setup.modules?.some((module) => /\.[cm]?tsx?$/.test(module.path) && !module.support)) transpiles = startTranspiling()
}

module.exports = { prepareToLoad, load, transpiled }
