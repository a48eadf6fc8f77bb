// Written by ceconv. It forwards Pi's events to `ceconv hook run`, which runs the handlers
// in each plugin's hooks.json, and applies the answers.
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"
import { callRuntime, dispatch, failureOf, findRuntimes, IDLE_MS, paragraphs, rulesPermit, textOf } from "../../internal/glue/shared.mjs"
import { HASHED } from "./session.mjs"
import { setEnv } from "./shell.mjs"

/**
 * @import { Entry, Handler, Json, Reply } from "../../internal/glue/shared.mjs"
 * @import { Agents } from "./agents.mjs"
 * @import { MCPTool, Session } from "./session.mjs"
 * @typedef {{tool_name: string, tool_input: Json, mcp?: MCPTool}} Part a call in a form that Claude Code has
 * @typedef {{prompt: string, text: string, context: string}} Submitted what the user typed, what it became, and what hooks add
 */

/** What must outlast /reload, which is no new session. @type {{env: Record<string, string>}} */
const lasting = (/** @type {any} */ (globalThis)[Symbol.for("ceconv.pi.1")] ??= { env: {} })

/** @type {(content: string | Json[]) => string} */
const contentOf = (content) => (typeof content === "string" ? content : textOf(content))

/** @type {(reason: string) => string} */
const triggerOf = (reason) => (reason === "manual" ? "manual" : "auto")

/** Resolves a path as Pi's tools do, so that a guard sees the file that they will open. @type {(name: string, cwd: string) => string} */
export const resolved = (name, cwd) =>
  path.resolve(cwd, name.startsWith("file://") ? fileURLToPath(name) : name.replace(/^~(?=$|[/\\])/, () => homedir()))

export class Hooks {
  /** Text for the model's next step. @type {string[]} */ mail = []
  /** @type {Entry[]} */ news = []
  /** What PreToolUse hooks said, by call. @type {Map<string, string>} */ notes = new Map()
  /** The prompts that wait for the running turn. @type {Submitted[]} */ queued = []
  restoreEnv = () => {}
  /** @type {NodeJS.Timeout | undefined} */ idle
  restart = false
  halted = false
  stopped = false // a Stop hook has kept this turn going
  lastText = ""

  /** @param {Session} session @param {Agents} agents */
  constructor(session, agents) {
    this.session = session
    this.judge = session.role?.judge ? undefined : agents.judge
    const plugins = session.plugins
    this.dirs = plugins.filter((p) => p.handlers.length > 0 || existsSync(path.join(p.dir, "hooks.json"))).map((p) => p.dir)
    /** @type {Handler[]} */ this.handlers = plugins.flatMap((p) => p.handlers)
    /** This session is an agent whose limits only the runtime can check. */
    this.checked = !!session.agent?.checked
    if (this.checked) this.handlers.push({ event: "PreToolUse" })
  }

  /** Runs the handlers for an event. @type {(event: string, fields?: Json) => Promise<Reply>} */
  fire = async (event, fields = {}) => {
    if (this.dirs.length + this.handlers.length === 0) return {}
    const reply = await dispatch({ title: "Pi", send: (fields) => this.send(event, fields), judge: this.judge, deliver: this.deliver }, this.handlers, event, fields)
    this.session.tell(reply.message)
    this.session.tell(reply.halt)
    this.halted ||= !!reply.halt
    return reply
  }

  /** @type {(event: string, fields: Json) => Promise<Reply | undefined>} */
  send = (event, fields) => {
    const { id, cwd, role, env, ctx, plugins } = this.session
    const request = {
      hook_event_name: event, session_id: id, cwd, permission_mode: "default", model: ctx.model?.id,
      ...(role && { agent_id: role.id, agent_type: role.agent, limits: this.checked }),
      ...fields,
      plugins: this.dirs, news: { [role?.id ?? ""]: this.news.splice(0) }, restart: this.restart,
    }
    this.restart = false
    return callRuntime("pi", findRuntimes(plugins, cwd, env), request, env)
  }

  /** Keeps what async handlers said for the model's next step. One that may wake the model starts a turn. @type {(reply: Reply) => void} */
  deliver = ({ decision, reason, context, message }) => {
    this.session.tell(message)
    if (context) this.mail.push(context)
    if (decision === "deny" && reason && !this.session.over) {
      this.session.pi.sendMessage({ customType: "hook", content: reason, display: true }, { triggerTurn: true })
    }
  }

  /** Whether the deny and ask rules of set-ups, and an agent's limits, permit what a command's text does by itself.
   * @type {(tool: string, input: Json) => Promise<boolean>} */
  permits = (tool, input) => rulesPermit((fields) => this.send("PreToolUse", fields), this.handlers, tool, input, this.checked)

  /** Pi's edit makes several changes at once, and its model loads a skill by reading it. @type {(tool: string, input: Json) => Part[]} */
  partsOf = (tool, input) => {
    const args = { ...input }
    if (["read", "write", "edit", "grep", "find", "ls"].includes(tool) && typeof args.path === "string") args.path = resolved(args.path, this.session.cwd)
    if (tool === "bash" && args.timeout) args.timeout *= 1000
    const [text, mcp] = [tool === "read" ? this.session.textAt(args.path) : undefined, this.session.mcp.get(tool)]
    if (text?.invoked) return [{ tool_name: "skill", tool_input: { name: text.name } }]
    if (mcp) return [{ tool_name: `mcp__${mcp.server}__${mcp.tool}`.replace(/\W/g, "_"), tool_input: args, mcp }]
    if (tool === "edit" && Array.isArray(args.edits)) return args.edits.map((edit) => ({ tool_name: tool, tool_input: { ...edit, path: args.path } }))
    return [{ tool_name: tool, tool_input: args }]
  }

  /** Undoes partsOf for the part that a hook has changed. @type {(part: Part, index: number, args: Json, input: Json) => void} */
  rewrite = ({ tool_name }, index, args, input) => {
    if (tool_name === "skill") {
      const skill = this.session.all((p) => p.skills).get(args.name)
      if (skill) input.path = path.join(skill.plugin.root, skill.path)
    } else if (tool_name === "edit") {
      if (input.edits.length > 1 && args.path !== resolved(input.path, this.session.cwd)) throw new Error("A hook moved one of these edits to another file. Send one edit at a time.")
      input.path = args.path
      input.edits[index] = { oldText: args.oldText, newText: args.newText }
    } else {
      for (const key of Object.keys(input)) delete input[key] // Pi keeps hold of this very object
      Object.assign(input, args, tool_name === "bash" && args.timeout ? { timeout: args.timeout / 1000 } : {})
    }
  }

  /** @type {(message: Json) => Entry[]} */
  stepsOf = ({ role, content, toolCallId, isError, display, timestamp }) => {
    const time = new Date(timestamp ?? Date.now()).toISOString()
    if (role === "toolResult") return [{ time, role: "user", call: toolCallId, text: contentOf(content), failed: isError }]
    if (role === "user" || (role === "custom" && display)) return [{ time, role: "user", text: contentOf(content) }]
    if (role !== "assistant") return []
    return content.flatMap((/** @type {Json} */ block) => block.type !== "toolCall" ? [{ time, role, text: block.text }]
      : this.partsOf(block.name, block.arguments).map((part) => ({ time, role, call: block.id, tool: part.tool_name, input: part.tool_input })))
  }

  /** SessionStart or SubagentStart. @type {(reason: string) => Promise<void>} */
  start = async (reason) => {
    const { role, ctx, id, plugins } = this.session
    const bin = plugins.find((p) => p.bin)?.bin
    this.restoreEnv = setEnv({
      CLAUDE_CODE_SESSION_ID: id, ...(bin && { PATH: bin + path.delimiter + process.env.PATH }),
      ...Object.fromEntries(plugins.flatMap((p) => p.secrets ?? []).map((name) => [name, ""])),
    })
    if (reason === "reload") return void (this.session.shell = lasting.env)
    if (this.dirs.length === 0) return
    const earlier = ctx.sessionManager.getBranch().flatMap((/** @type {Json} */ entry) => (entry.message ? this.stepsOf(entry.message) : []))
    Object.assign(this, { news: earlier, restart: !role })
    const source = earlier.length > 0 ? "resume" : reason === "new" ? "clear" : "startup"
    const reply = role ? await this.fire("SubagentStart") : await this.fire("SessionStart", { source })
    if (!role) this.session.shell = lasting.env = reply.env ?? {}
    if (reply.context) this.mail.push(reply.context)
  }

  /** UserPromptSubmit, and first UserPromptExpansion for a command. Returns nothing if the prompt may not go on.
   * @type {(prompt: string, isCommand?: boolean) => Promise<Submitted | undefined>} */
  submit = async (prompt, isCommand) => {
    const submitted = { prompt, text: prompt, context: "" }
    if (this.session.role) return submitted
    clearTimeout(this.idle)
    const queued = !this.session.ctx.isIdle()
    if (!queued) this.queued = [] // the user has taken them back
    for (const event of [...(isCommand ? ["UserPromptExpansion"] : []), "UserPromptSubmit"]) {
      const reply = await this.fire(event, { prompt, queued })
      this.halted = false // only this prompt ends, and not a turn that is running
      if (reply.decision === "deny") this.session.tell(`A hook blocked the prompt: ${reply.reason}`, "error")
      if (reply.decision === "deny" || reply.halt) return
      submitted.context = paragraphs(submitted.context, reply.context)
    }
    if (queued) this.queued.push(submitted)
    else this.mail.push(submitted.context)
    return submitted
  }

  /** A prompt that has waited reaches the model. Only now does it give or take tools, and bring what hooks added.
   * @type {(message: Json) => Promise<Json | undefined>} */
  arrive = async (message) => {
    const text = contentOf(message.content)
    const index = this.queued.findIndex((waiting) => waiting.text === text)
    const [{ prompt, context }] = this.queued.splice(Math.max(index, 0), 1) // a template of Pi's may have changed its text
    if (this.handlers.some((h) => h.builtin === "use")) this.session.tell((await this.send("UserPromptSubmit", { prompt, arrived: true }))?.reason)
    const content = typeof message.content === "string" ? [{ type: "text", text }] : message.content
    if (context) return { message: { ...message, content: [...content, { type: "text", text: `\n\n${context}` }] } }
  }

  /** PreToolUse. @type {(event: Json, ctx: Json) => Promise<Json | undefined>} */
  before = async ({ toolName, toolCallId, input }, ctx) => {
    if (HASHED.test(toolName) && !this.session.mcp.has(toolName) && this.handlers.some((h) => h.event === "PreToolUse" && !h.async && !h.advisory && new RegExp(h.tools ?? "").test(toolName))) {
      return { block: true, reason: "This call is refused, because Pi has shortened the tool's name, and hooks cannot check it without the true one. " +
        "Pi tells that only while the ceconv_agent tool is on. Ask the user to switch that tool on." }
    }
    let note = ""
    for (const [index, part] of this.partsOf(toolName, input).entries()) {
      const reply = await this.fire("PreToolUse", { ...part, tool_use_id: toolCallId })
      note = paragraphs(note, reply.context)
      if (reply.args && reply.decision !== "deny") this.rewrite(part, index, reply.args, input)
      const refusal = reply.decision === "ask" ? await this.ask(toolName, reply.args ?? part.tool_input, reply, ctx.signal) : undefined
      if (reply.decision === "deny" || refusal) return { block: true, reason: paragraphs(refusal ?? reply.reason, note) }
    }
    if (note) this.notes.set(toolCallId, note)
  }

  /** Puts a hook's question to the user, and returns why the call may not run, unless they agree.
   * @type {(tool: string, input: Json, reply: Reply, signal?: AbortSignal) => Promise<string | undefined>} */
  ask = async (tool, input, { reason, refusal }, signal) => {
    if (!this.session.canAsk) return refusal
    void this.notify("permission_prompt", `Pi needs your permission to use ${tool}`)
    const shown = (typeof input.command === "string" ? input.command : JSON.stringify(input, null, 2)).replace(/[^\P{Cc}\n\t]/gu, "\uFFFD")
    const agreed = await this.session.dialog((ui) => ui.confirm(`Allow this call of ${tool}?`, paragraphs(reason, shown), { signal }))
    return agreed ? undefined : `The user did not allow this step, which a hook asked about: ${reason}\nDo not retry it or work around it.`
  }

  /** @type {(type: string, message: string) => Promise<unknown>} */
  notify = (type, message) => this.fire("Notification", { notification_type: type, message }).catch(() => {})

  /** PostToolUse or PostToolUseFailure. @type {(event: Json) => Promise<Json | undefined>} */
  after = async ({ toolName, toolCallId, parentToolCallId, input, content, details, structuredContent, isError }) => {
    const isMCP = toolName.startsWith("mcp__")
    const exit = structuredContent?.exit_code
    const text = toolName === "bash" ? textOf(content).replace(/^\(no output\)|\n*Command exited with code \d+$/g, "") : textOf(content)
    const outcome = isError ? { error: exit ? `Exit code ${exit}\n${text}` : text } : { tool_response: isMCP ? content : text }
    let [note, output] = [this.notes.get(toolCallId), /** @type {string | undefined} */ (undefined)]
    this.notes.delete(toolCallId)
    for (const part of this.partsOf(toolName, input)) {
      const fields = { ...part, ...outcome, tool_use_id: toolCallId, mcp: part.mcp ?? (isMCP ? details : undefined) }
      const reply = await this.fire(isError ? "PostToolUseFailure" : "PostToolUse", fields)
      note = paragraphs(note, reply.reason, reply.context)
      output = reply.output ?? output
    }
    // The result of a script's call is a value for that script, so the note waits for the script's own result.
    if (parentToolCallId && note) this.mail.push(note)
    note = parentToolCallId ? "" : paragraphs(note, ...this.mail.splice(0))
    const added = note ? [{ type: "text", text: `\n\n${note}` }] : []
    if (output !== undefined) return { content: [{ type: "text", text: output }, ...added], details: {} }
    if (note) return { content: [...content, ...added], structuredContent }
  }

  /** PostToolBatch, before the model is shown what its last calls returned. @type {(event: Json, ctx: Json) => Promise<Json | undefined>} */
  batch = async ({ toolResults, entries }, ctx) => {
    const { decision, reason, context } = toolResults.length > 0 && !this.halted ? await this.fire("PostToolBatch") : {}
    if (decision === "deny") this.session.tell(`A hook ended the turn. ${reason}`)
    if ((this.halted ||= decision === "deny")) ctx.abort()
    else if (context) return { entries: [...entries, { type: "custom_message", customType: "hook", content: context, display: false }] }
  }

  /** Stop, SubagentStop or StopFailure. The runtime keeps count of the rounds. @type {(event: Json) => Promise<Json | undefined>} */
  stop = async ({ outcome, entries }) => {
    if (outcome === "error" && !this.session.role) {
      await this.fire("StopFailure", { error: failureOf(Number(/\b[45]\d\d\b/.exec(this.lastText))), last_assistant_message: this.lastText })
    }
    if (outcome !== "completed" || this.halted) return
    const reply = await this.fire(this.session.role ? "SubagentStop" : "Stop", { stop_hook_active: this.stopped, last_assistant_message: this.lastText })
    if (reply.decision !== "deny" || reply.halt) return
    this.stopped = true
    const content = `Stop hook feedback:\n${reply.reason}`
    this.news.push({ role: "user", text: content })
    return { continue: true, entries: [...entries, { type: "custom_message", customType: "hook", content, display: true }] }
  }

  /** PreCompact. @type {(event: Json) => Promise<Json | undefined>} */
  compact = async ({ reason, preparation }) => {
    const reply = await this.fire("PreCompact", { trigger: triggerOf(reason) })
    if (reply.decision === "deny") {
      this.session.tell(`A hook blocked the compaction: ${reply.reason}`)
      return { cancel: true }
    }
    if (reply.context) preparation.messagesToSummarize.push({ role: "user", content: `For the summary:\n${reply.context}`, timestamp: Date.now() })
  }

  /** SessionEnd. @type {(event: Json) => Promise<void>} */
  end = async ({ reason }) => {
    const { role, ctx } = this.session
    clearTimeout(this.idle)
    const quit = ctx.mode === "tui" ? "prompt_input_exit" : "other"
    if (!role && reason !== "reload") await this.fire("SessionEnd", { reason: reason === "new" ? "clear" : reason === "quit" ? quit : "resume" })
    this.restoreEnv()
    this.session.over = true
  }

  listen = () => {
    const { pi, role } = this.session
    pi.on("session_shutdown", this.end)
    if (this.dirs.length + this.handlers.length === 0) return
    pi.on("tool_call", this.before)
    pi.on("tool_result", this.after)
    pi.on("agent_before_settle", this.stop)
    pi.on("session_before_compact", this.compact)
    pi.on("session_compact", async (/** @type {Json} */ { reason, compactionEntry }) => {
      const { context } = role ? {} : await this.fire("SessionStart", { source: "compact" })
      await this.fire("PostCompact", { trigger: triggerOf(reason), compact_summary: compactionEntry.summary })
      if (context) pi.sendMessage({ customType: "hook", content: context, display: false }, { triggerTurn: false })
    })
    pi.on("before_agent_start", () => {
      Object.assign(this, { stopped: false, halted: false })
      const content = paragraphs(...this.mail.splice(0))
      return content ? { message: { customType: "hook", content, display: false } } : undefined
    })
    pi.on("message_end", (/** @type {Json} */ { message }) => {
      this.news.push(...this.stepsOf(message))
      if (message.role === "assistant") this.lastText = message.errorMessage ?? textOf(message.content)
      return message.role === "user" && this.queued.length > 0 ? this.arrive(message) : undefined
    })
    pi.on("turn_end", this.batch)
    pi.on("agent_settled", () => {
      clearTimeout(this.idle)
      if (!role) this.idle = setTimeout(() => this.notify("idle_prompt", "Pi is waiting for your input"), IDLE_MS).unref()
    })
  }
}
