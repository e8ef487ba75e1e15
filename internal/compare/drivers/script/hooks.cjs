// Lets Node import code that was written for a bundler.
'use strict'

const fs = require('fs')

const EXTENSIONS = ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx']

/**
 * Gives the names that a bundler would try for an import.
 * @param {string} request
 */
const spellings = (request) => [request, request.replace(/\.([cm]?)js$/, '.$1ts'), ...EXTENSIONS.flatMap((e) => [request + e, `${request}/index${e}`])]

/** @param {string} code */
const isModule = (code) => /^(import[ {*][^(]|export[ {*])/m.test(code) && !/^(module\.)?exports\b/m.test(code)

/** @type {(request: string, context: {parentURL?: string}, next: Function) => unknown} */
function resolve(request, context, next) {
  const isFile = (/** @type {string} */ spelling) => {
    const url = new URL(spelling, context.parentURL)
    return fs.existsSync(url) && fs.statSync(url).isFile()
  }
  return next((request.startsWith('.') && context.parentURL?.startsWith('file:') && spellings(request).find(isFile)) || request, context)
}

/** @type {(url: string, context: object, next: Function) => unknown} */
function load(url, context, next) {
  const source = /^file:.*\.js$/.test(url) && !url.includes('/node_modules/') ? fs.readFileSync(new URL(url), 'utf8') : ''
  return isModule(source) ? { format: 'module', source, shortCircuit: true } : next(url, context)
}

module.exports = { EXTENSIONS, spellings, isModule, resolve, load }
