// A plugin for `opencode run --format json`, which by itself prints nothing of
// subagents, of a command that still runs, or of a wait before a retry that can
// last for hours. It adds those as lines of the same form.

const HEARTBEAT_MS = 5000;

function print(type, fields) {
  process.stdout.write(JSON.stringify({ type, timestamp: Date.now(), ...fields }) + "\n");
}

// opencode has found its directories by now. The commands that it starts must
// find the user's.
function restoreEnvironment() {
  for (const [name, value] of Object.entries(JSON.parse(process.env.CONTINUOUS_REFACTORING_USERS_ENV ?? "{}"))) {
    if (value) process.env[name] = value;
    else delete process.env[name];
  }
}

// The reader's rules come last, and would allow what the user keeps from all agents.
function keepUsersRules(config) {
  const rules = config.agent?.["continuous-refactoring-reader"]?.permission ?? {};
  for (const [tool, ours] of Object.entries(rules)) {
    const theirs = config.permission?.[tool];
    if (ours === "allow" && theirs) rules[tool] = typeof theirs === "string" ? theirs : { "*": ours, ...theirs };
  }
}

// opencode ignores a variant that the model lacks, which would put xhigh below high.
function lowerEffort({ model, message }, request) {
  if (message.model?.variant === "xhigh" && !model.variants?.xhigh) Object.assign(request.options, model.variants?.high);
}

function reporter() {
  const subagents = new Set();
  const running = new Set();
  let lastBeat = 0;

  function reportPart(part) {
    if (part.type === "step-finish" && subagents.has(part.sessionID)) print("subagent_step_finish", { part });
    if (part.type !== "tool" || part.state.status === "pending") return;
    if (part.state.status !== "running") {
      if (running.delete(part.id)) print("tool_end", { part: { id: part.id } });
    } else if (!running.has(part.id)) {
      running.add(part.id);
      const { command, filePath } = part.state.input ?? {};
      print("tool_start", { part: { id: part.id, tool: part.tool, state: { input: { command, filePath } } } });
    }
  }

  return ({ type, properties: { info, part, status, error, sessionID } }) => {
    if (type === "session.created" && info.parentID) subagents.add(info.id);
    else if (type === "message.part.updated") reportPart(part);
    else if (type === "session.status" && status.type === "retry") print("retry", { message: status.message, next: status.next });
    // opencode can exit before it has printed the cause of an early failure.
    else if (type === "session.error" && error && !subagents.has(sessionID)) print("session_error", { error });
    else if (type === "message.part.delta" && Date.now() - lastBeat > HEARTBEAT_MS) {
      lastBeat = Date.now();
      print("heartbeat");
    }
  };
}

export default async function () {
  restoreEnvironment();
  const report = reporter();
  return {
    config: async (config) => keepUsersRules(config),
    "chat.params": async (call, request) => lowerEffort(call, request),
    event: async ({ event }) => report(event),
  };
}
