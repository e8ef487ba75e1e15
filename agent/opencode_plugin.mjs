// A plugin for `opencode run --format json`, which by itself prints nothing of
// subagents, of a command that still runs, or of a wait before a retry that can
// last for hours. It adds those as lines of the same form.

/**
 * As much of opencode's types as is read here.
 * @typedef {Record<string, string | Record<string, string>>} Rules
 * @typedef {{permission?: Rules, agent?: Record<string, {permission?: Rules}>}} Config
 * @typedef {{model: {variants?: Record<string, object>}, message: {model?: {variant?: string}}}} Chat
 * @typedef {{options: object}} ModelRequest
 * @typedef {{status: string, input?: {command?: string, filePath?: string}}} ToolState
 * @typedef {{id: string, sessionID: string} & (
 *   {type: 'tool', tool: string, state: ToolState} | {type: 'step-finish'})} Part
 * @typedef {{type: 'session.created', properties: {info: {id: string, parentID?: string}}}
 *   | {type: 'session.status', properties: {status: {type: string, message?: string, next?: number}}}
 *   | {type: 'session.error', properties: {sessionID: string, error?: object}}
 *   | {type: 'message.part.updated', properties: {part: Part}}
 *   | {type: 'message.part.delta', properties: object}} BusEvent
 */

const HEARTBEAT_MS = 5000

/**
 * @param {string} type
 * @param {object} [fields]
 */
function print(type, fields) {
  process.stdout.write(JSON.stringify({ type, timestamp: Date.now(), ...fields }) + '\n')
}

// opencode has found its directories by now. The commands that it starts must
// find the user's.
function restoreEnvironment() {
  /** @type {Record<string, string>} */
  const users = JSON.parse(process.env.CONTINUOUS_REFACTORING_USERS_ENV ?? '{}')
  for (const [name, value] of Object.entries(users)) {
    if (value) process.env[name] = value
    else delete process.env[name]
  }
}

/**
 * The reader's rules come last, and would allow what the user keeps from all agents.
 * @param {Config} config
 */
function keepUsersRules(config) {
  const rules = config.agent?.['continuous-refactoring-reader']?.permission ?? {}
  for (const [tool, ours] of Object.entries(rules)) {
    const theirs = config.permission?.[tool]
    if (ours === 'allow' && theirs) rules[tool] = typeof theirs === 'string' ? theirs : { '*': ours, ...theirs }
  }
}

/**
 * opencode ignores a variant that the model lacks, which would put xhigh below high.
 * @param {Chat} chat
 * @param {ModelRequest} request
 */
function lowerEffort({ model, message }, request) {
  if (message.model?.variant === 'xhigh' && !model.variants?.xhigh) Object.assign(request.options, model.variants?.high)
}

/** @returns {(event: BusEvent) => void} */
function reporter() {
  /** @type {Set<string>} */
  const subagents = new Set()
  /** @type {Set<string>} */
  const running = new Set()
  let lastBeat = 0

  /** @param {Part} part */
  function reportPart(part) {
    if (part.type === 'step-finish' && subagents.has(part.sessionID)) print('subagent_step_finish', { part })
    if (part.type !== 'tool' || part.state.status === 'pending') return
    if (part.state.status !== 'running') {
      if (running.delete(part.id)) print('tool_end', { part: { id: part.id } })
    } else if (!running.has(part.id)) {
      running.add(part.id)
      const { command, filePath } = part.state.input ?? {}
      print('tool_start', { part: { id: part.id, tool: part.tool, state: { input: { command, filePath } } } })
    }
  }

  return ({ type, properties: of }) => {
    if (type === 'session.created' && of.info.parentID) subagents.add(of.info.id)
    else if (type === 'message.part.updated') reportPart(of.part)
    else if (type === 'session.status' && of.status.type === 'retry') print('retry', { message: of.status.message, next: of.status.next })
    // opencode can exit before it has printed the cause of an early failure.
    else if (type === 'session.error' && of.error && !subagents.has(of.sessionID)) print('session_error', { error: of.error })
    else if (type === 'message.part.delta' && Date.now() - lastBeat > HEARTBEAT_MS) {
      lastBeat = Date.now()
      print('heartbeat')
    }
  }
}

export default async function () {
  restoreEnvironment()
  const report = reporter()
  return {
    /** @param {Config} config */
    config: async (config) => keepUsersRules(config),
    /** @type {(chat: Chat, request: ModelRequest) => Promise<void>} */
    'chat.params': async (chat, request) => lowerEffort(chat, request),
    /** @param {{event: BusEvent}} input */
    event: async ({ event }) => report(event),
  }
}
