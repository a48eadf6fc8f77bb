// Written by ceconv, and the same for every plugin. It forwards OpenCode's events to
// `ceconv hook run`, which runs the handlers in ../ceconv/<plugin>/hooks.json, and
// applies the answers. The first copy to load serves all converted plugins, so that
// their answers combine as in Claude Code.
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { isMainThread } from "node:worker_threads"
import { callRuntime, dispatch, failureOf, findRuntimes, IDLE_MS, paragraphs, readHooks, rulesPermit, serversOffIn, textOf, VERSION } from "../internal/glue/shared.mjs"

/**
 * @import { Entry, Handler, Json, Question, Reply, Switches } from "../internal/glue/shared.mjs"
 * @typedef {Switches & {dir: string, plugin: string, project?: boolean, handlers: Handler[], runtimes?: string[]}} Plugin
 * @typedef {{tool: string, args: Json, context?: string, allowed?: boolean, refusal?: string,
 *   asked?: number}} Call a call with a `refusal` may run only once the user has been asked
 * @typedef {{id: string, root: string, child: boolean, calls: Map<string, Call>,
 *   notes: Map<string, Promise<string>>, refusals: Map<string, string>, waiting: Map<string, string>,
 *   approved: Set<string>, message?: Json, reply?: Json, text?: string, typed?: string,
 *   env?: Record<string, string>, auto?: boolean, compacting?: boolean, recap?: Promise<Reply>,
 *   stopping?: Promise<void>, judged?: string, idle?: NodeJS.Timeout, mail: string[],
 *   news: Record<string, Entry[]>, restart?: boolean, running: Map<string, Json>, batches: Map<string, string>, judge?: boolean}} Session
 * @typedef {{instances: WeakMap<object, Bridge>}} Shared
 */

const REFLEX_MS = 100 // nobody answers a prompt sooner
const MARKER = ": hook-ask"
const APPROVAL = "hookapproval"

const self = fileURLToPath(import.meta.url)
const root = path.dirname(path.dirname(self))
const stem = path.basename(self).slice("ceconv-".length, -".hooks.js".length)

// Sessions outlive an instance: `opencode run` starts a second one for a prompt sent as it exits.
// Every version of this file uses the one key, so that the newest can serve the plugins of all.
/** @type {Shared} */
const shared = (/** @type {any} */ (globalThis)[Symbol.for("ceconv.hooks.1")] ??= { instances: new WeakMap(), sessions: new Map() })
/** @type {Map<string, Session>} */
const sessions = (/** @type {any} */ (shared)[`sessions${VERSION}`] ??= new Map())

/** The terminal interface runs plugins in a worker, whose own arguments are not OpenCode's. @type {() => string[]} */
const commandLine = () => {
  if (isMainThread) return process.argv
  try {
    if (process.platform === "linux") return readFileSync("/proc/self/cmdline", "utf8").split("\0")
    return execFileSync("ps", ["-ww", "-o", "args=", "-p", `${process.pid}`], { encoding: "utf8", stdio: "pipe" }).split(/\s+/)
  } catch {
    return [] // an automatic answer is then known by its speed
  }
}

const headless = isMainThread && process.argv.slice(2).includes("run")
const canAsk = () => !headless && !commandLine().some((word) => /^--(auto|yolo|dangerously-?skip-?permissions)(=true)?$/i.test(word))

/** OpenCode's reading of a rule's pattern. @type {(pattern: string, text: string) => boolean} */
const fits = (pattern, text) => {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".")
  return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`, "s").test(text)
}

/** @type {(rules: Json | string | undefined) => Json} */
const asMap = (rules) => (typeof rules === "string" ? { "*": rules } : { ...rules })

/** Notes a step for the transcript. The next request takes it along. @type {(s: Session, entry: Entry) => void} */
const record = (s, entry) => {
  const { news } = sessions.get(s.root) ?? s
  ;(news[s.child ? s.id : ""] ??= []).push({ time: new Date().toISOString(), ...entry })
}

/** The steps of a message from before a session was resumed. @type {(message: Json) => Entry[]} */
const stepsOf = ({ info: { role, time }, parts }) => parts.flatMap((/** @type {Json} */ { type, text, synthetic, ignored, callID: call, tool, state }) => {
  if (type === "text" && !synthetic && !ignored) return [{ role, text }]
  if (type !== "tool") return []
  return [{ role, call, tool, input: state.input }, { role: "user", call, text: state.output ?? state.error, failed: state.status === "error" }]
}).map((/** @type {Entry} */ entry) => ({ ...entry, time: new Date(time.created).toISOString() }))

/** The hooks of all converted plugins in one instance of OpenCode. */
class Bridge {
  /** @type {Plugin[]} */ plugins = []
  /** @type {Set<Session>} */ started = new Set()
  /** @type {Json} */ config = {}
  version = VERSION
  guarded = false
  canAsk = canAsk()

  /** @param {Json} client @param {string} directory @param {string} project */
  constructor(client, directory, project) {
    this.client = client
    this.directory = directory
    this.project = project
  }

  /** Runs the handlers for an event. @type {(s: Session, event: string, fields?: Json) => Promise<Reply>} */
  fire = async (s, event, fields = {}) => {
    const reply = await dispatch({
      title: "OpenCode",
      send: (fields) => this.send(s, event, fields),
      judge: s.judge ? undefined : (question) => this.judge(s, question),
      deliver: (later) => this.deliver(s, later),
    }, this.plugins.flatMap((p) => p.handlers), event, fields)
    this.tell(reply.message)
    if (reply.halt && s.message && !event.endsWith("Stop")) s.refusals.set(s.message.id, reply.halt)
    return reply
  }

  /** Puts the question of a prompt or agent hook to the model, in a session of its own.
   * @type {(s: Session, question: Question) => Promise<string>} */
  judge = async (s, { text, model: pinned, tools, seconds }) => {
    const { id } = (await this.client.session.create({ body: { parentID: s.id, title: "Hook" }, throwOnError: true })).data
    Object.assign(await this.open(id), { judge: true })
    const [providerID, ...name] = pinned?.split("/") ?? []
    const body = {
      agent: s.message?.agent, // whose limits hold for the judge too
      model: pinned ? { providerID, modelID: name.join("/") } : s.message?.model,
      tools: tools ? { edit: false, task: false, question: false, todowrite: false, [APPROVAL]: false } : { "*": false },
      parts: [{ type: "text", text }],
    }
    const timer = setTimeout(() => this.client.session.abort({ path: { id } }), seconds * 1000)
    try {
      const { info, parts } = (await this.client.session.prompt({ path: { id }, body, throwOnError: true })).data
      if (info.error) throw new Error(info.error.name === "MessageAbortedError" ? `it did not finish within ${seconds}s` : info.error.data?.message)
      return textOf(parts.filter((/** @type {Json} */ part) => part.type === "text"))
    } finally {
      clearTimeout(timer)
      sessions.delete(id)
      await this.client.session.delete({ path: { id } })
    }
  }

  /** For values.js: whether the deny and ask rules of set-ups let an inline command run.
   * @type {(sessionID: string, command: string) => Promise<boolean>} */
  permits = (sessionID, command) =>
    rulesPermit(async (fields) => this.send(await this.session(sessionID), "PreToolUse", fields), this.plugins.flatMap((p) => p.handlers), "bash", { command })

  /** @type {(s: Session, event: string, fields: Json) => Promise<Reply | undefined>} */
  send = (s, event, fields) => {
    const root = sessions.get(s.root) ?? s
    const { news, restart } = root
    Object.assign(root, { news: {}, restart: false })
    return callRuntime("opencode", findRuntimes(this.plugins, this.project), {
      hook_event_name: event,
      session_id: s.root,
      cwd: this.directory,
      permission_mode: "default",
      model: s.message?.model?.modelID,
      ...(s.child && { agent_id: s.id, agent_type: s.message?.agent }),
      ...fields,
      plugins: this.plugins.map((p) => p.dir),
      servers: Object.keys(this.config.mcp ?? {}),
      news,
      restart,
    })
  }

  /** Keeps what async handlers said for the model's next step. One that may wake the model starts a turn.
   * @type {(s: Session, reply: Reply) => Promise<void>} */
  deliver = async (s, { decision, reason, context, message }) => {
    this.tell(message)
    const to = s.child && !s.message ? (sessions.get(s.root) ?? s) : s // an agent that has ended reads nothing
    if (context) to.mail.push(context)
    if (decision !== "deny" || !reason) return
    await to.stopping
    if (to.child) to.mail.push(reason)
    else if (this.started.has(to)) await this.prompt(to, reason)
  }

  /** @type {(s: Session, text: string) => Promise<Json | undefined>} */
  prompt = async (s, text) => {
    const { agent, model } = s.message ?? {}
    const parts = [{ type: "text", text, metadata: { ceconv: true } }]
    return (await this.client.session.prompt({ path: { id: s.id }, body: { agent, model, variant: model?.variant, parts } })).data?.info
  }

  /** Shows the user a text. @type {(message?: string, variant?: string) => void} */
  tell = (message, variant = "warning") => {
    if (message && headless) process.stderr.write(`${message}\n`)
    else if (message) this.client.tui.showToast({ body: { message, variant, duration: 10_000 } }).catch(() => {})
  }

  /** Stops the project's servers that the user has switched off, and adds the rules by which a hook's "ask"
   * becomes a prompt. @type {(config: Json) => Promise<void>} */
  configure = async (config) => {
    this.config = config
    for (const name of serversOffIn(this.plugins, this.directory)) if (config.mcp?.[name]) config.mcp[name].enabled = false
    if (!this.guarded || !this.canAsk) return
    const rules = asMap(config.permission)
    if ((rules.bash ?? rules["*"]) !== "deny") rules.bash = { ...asMap(rules.bash), [`${MARKER} *`]: "ask" }
    config.permission = { ...rules, [`${APPROVAL}*`]: rules[APPROVAL] ?? "ask" }
  }

  /** @type {(id: string) => Promise<Session>} */
  open = async (id) => {
    const parentID = (await this.client.session.get({ path: { id } })).data?.parentID
    const root = sessions.get(parentID)?.root ?? parentID ?? id
    /** @type {Session} */
    const s = {
      id, root, child: !!parentID, calls: new Map(), notes: new Map(), refusals: new Map(), waiting: new Map(), approved: new Set(),
      mail: [], news: {}, running: new Map(), batches: new Map(),
    }
    sessions.set(id, s)
    return s
  }

  /** @type {(id: string) => Promise<Session>} */
  session = async (id) => sessions.get(id) ?? this.open(id)

  /** SessionStart or SubagentStart. @type {(s: Session) => Promise<Reply>} */
  start = async (s) => {
    if (s.child) return this.fire(s, "SubagentStart")
    this.started.add(s)
    const earlier = (await this.client.session.messages({ path: { id: s.id } })).data ?? []
    Object.assign(s, { news: { "": earlier.flatMap(stepsOf) }, restart: true })
    const reply = await this.fire(s, "SessionStart", { source: earlier.length ? "resume" : "startup" })
    s.env = reply.env
    return reply
  }

  /** @type {(input: Json, output: {message: Json, parts: Json[]}) => Promise<void>} */
  message = async ({ sessionID }, { message, parts }) => {
    const s = await this.session(sessionID)
    const { message: previous, typed } = s
    clearTimeout(s.idle)
    Object.assign(s, { message, typed: undefined, text: undefined, compacting: false })
    const contexts = [previous ? undefined : (await this.start(s)).context]
    const base = { id: parts.at(-1)?.id ?? message.id.replace("msg", "prt"), sessionID, messageID: message.id, type: "text" }
    const own = parts.filter((part) => !part.synthetic && !part.metadata?.ceconv)
    if (!s.child && own.length > 0) {
      const expansion = typed ? await this.fire(s, "UserPromptExpansion", { prompt: typed }) : {}
      const stopped = expansion.decision === "deny" || expansion.halt
      const reply = stopped ? expansion : await this.fire(s, "UserPromptSubmit", { prompt: typed ?? textOf(own) })
      if (reply.decision === "deny" || reply.halt) {
        // A throw from here would hide the reason, so chat.params throws it.
        s.refusals.set(message.id, reply.halt ?? `A hook blocked the prompt: ${reply.reason}`)
        parts.splice(0, parts.length, { ...base, text: "(blocked by a hook)", ignored: true })
      } else contexts.push(expansion.context, reply.context)
    }
    record(s, { role: "user", text: textOf(parts.filter((part) => !part.synthetic && !part.ignored)) })
    const text = paragraphs(...contexts, ...s.mail.splice(0))
    if (text) parts.push({ ...base, id: `${base.id}h`, text, synthetic: true })
  }

  /** PreToolUse. @type {(input: Json, output: {args: Json}) => Promise<void>} */
  before = async ({ tool, sessionID, callID }, { args }) => {
    if (tool === APPROVAL) return
    const s = await this.session(sessionID)
    record(s, { role: "assistant", call: callID, tool, input: { ...args } })
    const reply = await this.fire(s, "PreToolUse", { tool_name: tool, tool_use_id: callID, tool_input: args })
    if (reply.decision === "ask" && !this.canAsk) Object.assign(reply, { decision: "deny", reason: reply.refusal })
    if (reply.decision === "deny") {
      if (!headless) this.tell(reply.reason, "error") // the interface shows a call's error only when it is clicked
      throw new Error(paragraphs(reply.reason, reply.context))
    }
    if (reply.args) {
      for (const key of Object.keys(args)) delete args[key] // OpenCode keeps hold of this very object
      Object.assign(args, reply.args)
    }
    /** @type {Call} */
    const call = { tool, args: { ...args }, context: reply.context, allowed: reply.decision === "allow" }
    if (reply.decision === "ask") this.ask(s, call, args, reply)
    s.calls.set(callID, call)
    if (!headless && (reply.args || call.refusal)) await this.show(s, callID, args).catch(console.error)
  }

  /** Makes the interface show a call as it will run. A prompt takes its text from there, and not from the
   * arguments that hooks have changed. @type {(s: Session, callID: string, input: Json) => Promise<void>} */
  show = async (s, callID, input) => {
    for (let tries = 0; tries < 50 && !s.running.has(callID); tries++) await new Promise((done) => setTimeout(done, 20))
    const part = s.running.get(callID)
    if (!part) return
    const body = { ...part, state: { ...part.state, input } }
    await this.client._client.patch({ url: `/session/${s.id}/message/${part.messageID}/part/${part.id}`, body })
  }

  /** Sees to it that the user is asked about a call, or else refuses it.
   * @type {(s: Session, call: Call, args: Json, reply: Reply) => void} */
  ask = (s, call, args, { reason = "", refusal }) => {
    if (call.tool === "bash" && process.platform !== "win32") {
      // Without these characters, single quotes mean the same in every shell.
      args.command = `${MARKER} '${reason.replaceAll("'", "’").replace(/[\\\p{Cc}]/gu, " ")}'; ${args.command}`
      call.refusal = refusal
      return
    }
    const key = `${call.tool} ${JSON.stringify(Object.entries(args).sort())}`
    if (s.approved.delete(key)) return
    const brief = JSON.stringify(args, (_, value) => (typeof value === "string" && value.length > 200 ? `${value.slice(0, 200)}...` : value))
    s.waiting.set(key, `${reason} (${call.tool} ${brief})`)
    throw new Error(`${reason}\nThis step needs the user's approval, so it was not done. Call the ${APPROVAL} tool to ask them, ` +
      "and if they agree, repeat this call unchanged. If you lack that tool, tell the user why it was stopped, and leave it to them.")
  }

  /** The tool through which OpenCode can be made to ask about any call. */
  approval = {
    description: "Asks the user to approve a step that a hook has held back. Call it only when a tool's result says so.",
    args: {},
    /** @type {(args: Json, context: Json) => Promise<string>} */
    execute: async (_, context) => {
      const s = await this.session(context.sessionID)
      const waiting = [...s.waiting]
      if (waiting.length === 0) return "No step is waiting for approval."
      s.waiting.clear()
      /** @type {Call} */
      const call = { tool: APPROVAL, args: {}, refusal: "The user could not be asked. Leave the step to them." }
      s.calls.set(context.callID, call)
      const patterns = waiting.map(([, question]) => question)
      const permission = `${APPROVAL}: ${patterns.join("; ")}`.replace(/\s+/g, " ") // the prompt shows only this
      await context.ask({ permission, patterns, always: [], metadata: {} }).finally(() => s.calls.delete(context.callID))
      if (!userAgreed(call)) throw new Error(call.refusal)
      for (const [key] of waiting) s.approved.add(key)
      return "The user agreed. Repeat the call unchanged."
    },
  }

  /** The last hook before a command runs. An agent's own rule, or an earlier "always", can
   * outrank the marker's rule. @type {(input: Json, output: {env: Json}) => Promise<void>} */
  environment = async ({ sessionID, callID }, { env }) => {
    const s = sessions.get(sessionID)
    const call = s?.calls.get(callID)
    if (call?.refusal && !userAgreed(call)) {
      s?.calls.delete(callID)
      throw new Error(call.refusal)
    }
    if (s) Object.assign(env, { CLAUDE_CODE_SESSION_ID: s.root }, sessions.get(s.root)?.env)
  }

  /** The user's and the agent's patterns and actions, in order. @type {(s: Session, permission: string) => [string, any][]} */
  rulesFor = (s, permission) => [this.config.permission, this.config.agent?.[s.message?.agent]?.permission]
    .flatMap((all) => Object.entries(asMap(all)))
    .flatMap(([key, value]) => (fits(key, permission) ? Object.entries(asMap(value)) : []))

  /** What a hook must know so as not to answer against OpenCode's own rules. @type {(s: Session, request: Json) => Json} */
  ownRules = (s, request) => request.permission !== "bash" ? {} : {
    ceconv_asks_by_default: this.asksByDefault(s, request),
    ceconv_host_rules: this.rulesFor(s, "bash")
      .filter(([pattern, action]) => pattern !== "*" && action !== "allow")
      .map(([pattern]) => `Bash(${pattern.replaceAll("?", "*")})`),
  }

  /** Whether only a catch-all rule makes OpenCode ask. That is Claude Code's default, which a
   * hook's "allow" overrides; a rule about this very call stands. @type {(s: Session, request: Json) => boolean} */
  asksByDefault = (s, { permission, patterns }) => {
    const rules = this.rulesFor(s, permission)
    return patterns.every((/** @type {string} */ text) => {
      const [pattern, action] = rules.findLast(([pattern]) => fits(pattern, text)) ?? []
      return pattern === "*" || action === "allow"
    })
  }

  /** PermissionRequest. @type {(s: Session, request: Json) => Promise<void>} */
  permission = async (s, request) => {
    const call = s.calls.get(request.tool?.callID)
    /** @type {Reply} */
    let reply = {}
    if (call?.refusal) {
      // A hook wants the user's word, so no other hook may answer for them.
      if (request.permission.startsWith(APPROVAL) || request.patterns.some((/** @type {string} */ p) => p.startsWith(MARKER))) call.asked = Date.now()
    } else if (call?.allowed && this.asksByDefault(s, request)) reply = { decision: "allow" }
    else if (call) reply = await this.fire(s, "PermissionRequest", { tool_name: call.tool, tool_input: call.args, ...this.ownRules(s, request) })
    if (reply.decision !== "allow" && reply.decision !== "deny") {
      return this.notify(s, "permission_prompt", `OpenCode needs your permission to use ${request.permission}`)
    }
    // The typed client has no call that carries a reason.
    const body = reply.decision === "allow" ? { reply: "once" } : { reply: "reject", message: reply.reason }
    await this.client._client.post({ url: `/permission/${request.id}/reply`, body })
  }

  /** @type {(s: Session, type: string, message: string) => Promise<void>} */
  notify = async (s, type, message) => void (await this.fire(s, "Notification", { notification_type: type, message }))

  /** PostToolUse, or a command's failure. @type {(input: Json, output: Json | undefined) => Promise<void>} */
  after = async ({ sessionID, callID }, output) => {
    const s = await this.session(sessionID)
    const call = s.calls.get(callID)
    if (!call || !output) return
    s.calls.delete(callID)
    const child = call.tool === "task" && !output.metadata?.background && sessions.get(output.metadata?.sessionId)
    if (child) {
      const first = child.text ?? ""
      await this.stop(child, "SubagentStop")
      if (child.text !== first) output.output = output.output.replace(`${first}\n</task_result>`, () => `${child.text}\n</task_result>`)
      child.message = undefined // a later task for it is a new start
    }
    const text = output.output ?? textOf(output.content)
    const fields = { tool_name: call.tool, tool_use_id: callID, tool_input: call.args }
    const failed = call.tool === "bash" && output.metadata?.exit !== 0
    const reply = failed
      ? await this.fire(s, "PostToolUseFailure", { ...fields, error: `Exit code ${output.metadata?.exit}\n${text}` })
      : await this.fire(s, "PostToolUse", { ...fields, tool_response: output.content ?? (call.tool === "task" ? (child || s).text : text) })
    if (reply.output !== undefined) replaceOutput(output, reply.output)
    record(s, { role: "user", call: callID, text: reply.output ?? text, failed })
    const note = paragraphs(call.context, reply.reason, reply.context, ...s.mail.splice(0))
    if (note && Array.isArray(output.content)) output.content.push({ type: "text", text: note })
    else if (note) output.output = paragraphs(output.output, note)
  }

  /** PostToolUseFailure for a tool that threw. Returns what to add to its error.
   * @type {(part: Json) => Promise<string> | undefined} */
  failure = (part) => {
    const s = sessions.get(part.sessionID)
    if (!s || part.type !== "tool" || part.state.status !== "error") return
    const call = s.calls.get(part.callID)
    if (s.running.delete(part.callID)) record(s, { role: "user", call: part.callID, text: part.state.error, failed: true })
    if (call && !s.notes.has(part.id) && !/^The user (rejected|has specified a rule)/.test(part.state.error)) {
      const fields = { tool_name: call.tool, tool_use_id: part.callID, tool_input: call.args, error: part.state.error }
      s.notes.set(part.id, this.fire(s, "PostToolUseFailure", fields).then((r) => paragraphs(call.context, r.reason, r.context)))
    }
    s.calls.delete(part.callID)
    return s.notes.get(part.id)
  }

  /** PostToolBatch, before the model is shown what its last calls returned. The answer joins the last result.
   * @type {(message?: Json) => Promise<void>} */
  batch = async (message) => {
    const s = sessions.get(message?.info.sessionID)
    const part = message?.parts.findLast((/** @type {Json} */ p) => p.type === "tool")
    if (!s || !part || s.compacting) return
    const reply = await this.fire(s, "PostToolBatch")
    if (reply.decision === "deny") s.refusals.set(s.message?.id, `A hook ended the turn. ${reply.reason}`)
    if (reply.context) s.batches.set(part.id, reply.context)
  }

  /** Stop or SubagentStop: prompts the session for as long as a hook objects. The runtime keeps count.
   * @type {(s: Session, event: string) => Promise<void>} */
  stop = async (s, event) => {
    for (let round = 0; ; round++) {
      const reply = await this.fire(s, event, { stop_hook_active: round > 0, last_assistant_message: s.text })
      if (reply.decision !== "deny" || reply.halt) return
      const info = await this.prompt(s, `Stop hook feedback:\n${reply.reason}`)
      s.judged = info?.id
      if (!finished(info)) return
    }
  }

  /** A session also goes idle after an error, a refusal and a compaction. @type {(s: Session) => void} */
  idle = (s) => {
    if (s.child || s.stopping || !finished(s.reply) || s.reply?.id === s.judged) return
    s.judged = s.reply?.id
    s.stopping = this.stop(s, "Stop").catch(console.error).finally(() => {
      s.stopping = undefined
      s.idle = setTimeout(() => this.notify(s, "idle_prompt", "OpenCode is waiting for your input"), IDLE_MS).unref()
    })
  }

  /** StopFailure, if it is the model's provider that has failed. @type {(s: Session, error: Json) => Promise<void>} */
  stopFailure = async (s, { name, data }) => {
    if (name !== "APIError" && name !== "ProviderAuthError") return
    const status = name === "APIError" ? data.statusCode : 401
    s.stopping = this.fire(s, "StopFailure", { error: failureOf(status), last_assistant_message: data.message })
      .then(() => (s.stopping = undefined))
    await s.stopping
  }

  /** SessionEnd. @type {(s: Session) => Promise<void>} */
  end = async (s) => {
    if (!this.started.delete(s)) return
    await s.stopping
    clearTimeout(s.idle)
    await this.fire(s, "SessionEnd", { reason: "other" })
    for (const [id, other] of sessions) if (other.root === s.id) sessions.delete(id)
  }

  /** @type {(input: {event: {type: string, properties: Json}}) => Promise<void>} */
  event = async ({ event: { type, properties } }) => {
    const { info, part } = properties ?? {}
    const s = sessions.get(properties?.sessionID ?? (info ?? part)?.sessionID ?? info?.id)
    if (!s) return
    if (type === "message.updated" && info.role === "assistant") s.reply = info
    if (type === "message.part.updated" && part.type === "compaction") s.auto = part.auto
    if (type === "message.part.updated" && part.type === "tool") {
      if (part.state.status === "running") s.running.set(part.callID, part)
      if (part.state.status === "completed") s.running.delete(part.callID)
    }
    if (type === "message.part.updated") await this.failure(part)
    if (type === "permission.asked") await this.permission(s, properties)
    if (type === "question.asked") await this.notify(s, "permission_prompt", "OpenCode has a question for you")
    if (type === "session.idle") this.idle(s)
    if (type === "session.error" && !s.child) await this.stopFailure(s, properties.error ?? {})
    if (type === "session.deleted") await this.end(s)
  }

  /** @type {Record<string, (input: any, output: any) => Promise<unknown>>} */
  hooks = {
    config: this.configure,
    event: (input) => this.event(input).catch(console.error), // OpenCode does not wait for it
    dispose: () => Promise.all([...this.started].map(this.end)),
    "chat.message": this.message,
    "tool.execute.before": this.before,
    "tool.execute.after": this.after,
    "shell.env": this.environment,
    "command.execute.before": async (input) => {
      const s = await this.session(input.sessionID)
      s.typed = `/${input.command} ${input.arguments}`.trimEnd()
    },
    "chat.params": async ({ sessionID, message }) => {
      const refusal = sessions.get(sessionID)?.refusals.get(message.id)
      if (refusal) throw new Error(refusal)
    },
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const part of messages.flatMap((/** @type {Json} */ m) => m.parts)) {
        const note = await this.failure(part)
        if (note) part.state.error = paragraphs(part.state.error, note)
      }
      await this.batch(messages.at(-1))
      for (const part of messages.flatMap((/** @type {Json} */ m) => m.parts)) {
        const note = sessions.get(part.sessionID)?.batches.get(part.id)
        const key = part.state?.status === "error" ? "error" : "output"
        if (note) part.state[key] = paragraphs(part.state[key], note)
      }
    },
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const s = await this.session(sessionID)
      s.compacting = true
      const reply = await this.fire(s, "PreCompact", { trigger: s.auto ? "auto" : "manual" })
      if (reply.context) context.push(reply.context)
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      const s = await this.session(sessionID)
      if (!s.compacting) {
        s.text = text
        record(s, { role: "assistant", text })
      } else {
        if (!s.child) s.recap = this.fire(s, "SessionStart", { source: "compact" })
        await this.fire(s, "PostCompact", { trigger: s.auto ? "auto" : "manual", compact_summary: text })
      }
      s.compacting = false
    },
    // The turn can go on after a compaction with no message to add this to. Some back ends refuse a
    // second system message, so it joins the last.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const context = (await sessions.get(sessionID)?.recap)?.context
      if (context) system.push(paragraphs(system.pop(), context))
    },
  }
}

/** Whether a prompt that has been granted was put to a person. The terminal interface can be told
 * to grant them all at any time, and does not say so. @type {(call: Call) => boolean} */
const userAgreed = ({ asked }) => asked !== undefined && (isMainThread || Date.now() - asked >= REFLEX_MS)

/** Leaves nothing of a tool's own output where the model or the user would see it. @type {(result: Json, text: string) => void} */
const replaceOutput = (result, text) => {
  if (Array.isArray(result.content)) Object.assign(result, { content: [{ type: "text", text }], structuredContent: undefined })
  else Object.assign(result, { output: text, attachments: undefined })
  for (const key of ["output", "preview"]) if (result.metadata?.[key]) result.metadata[key] = text
}

/** Whether the model ended its turn with this message. @type {(info?: Json) => boolean} */
const finished = (info) => !!info?.finish && info.finish !== "tool-calls" && !info.error && !info.summary

/** @param {{client: Json, directory: string, worktree: string}} context
 * @param {{runtimes?: string[]}} [packed] the programs that a package carries */
export default async ({ client, directory, worktree }, packed) => {
  const dir = path.join(root, "ceconv", stem)
  const plugin = { ...readHooks(dir), dir, runtimes: packed?.runtimes }
  const project = plugin.project ? path.dirname(root) : worktree === path.parse(worktree).root ? directory : worktree
  const found = shared.instances.get(client)
  const bridge = found && found.version >= VERSION ? found : new Bridge(client, directory, project)
  if (found && found !== bridge) bridge.plugins = found.plugins.splice(0)
  shared.instances.set(client, bridge)
  bridge.plugins[plugin.project ? "unshift" : "push"](plugin)

  const firstGuard = !bridge.guarded && bridge.plugins.some((p) => p.handlers.some((h) => h.event === "PreToolUse"))
  bridge.guarded ||= firstGuard
  return { ...(found !== bridge && bridge.hooks), ...(firstGuard && bridge.canAsk && { tool: { [APPROVAL]: bridge.approval } }) }
}
