// Written by ceconv. Pi has no agents, so a tool runs each as a child Pi. The child loads
// the same plugins, which keeps their hooks in force, and its dialogs are shown here.
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { paragraphs, textOf } from "../../internal/glue/shared.mjs"
import { HASHED, readItem, ROLE } from "./session.mjs"

/**
 * @import { Json, Question } from "../../internal/glue/shared.mjs"
 * @import { Agent, Plugin, Role, Session } from "./session.mjs"
 */

const TOOL = "ceconv_agent"
const MAX_DEPTH = 5
const MAX_RUNNING = 8 // each is a process of its own
const MAX_NAMES = 150 // of MCP tools in a role, which must fit in a variable
const SEARCH = ["grep", "find", "ls"] // Pi has them off, and searches with its shell
const RESOURCES = ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"]

/** Stand-ins for Claude Code's own agents. @type {Agent[]} */
const BUILT_IN = [
  { name: "general-purpose", description: "Does any task that takes several steps, with all of your tools." },
  { name: "Explore", description: "Searches and reads code to answer a question. It changes no files.", without: ["edit", "write", TOOL] },
  { name: "Plan", description: "Studies the code and returns a plan for a change. It changes no files.", without: ["edit", "write", TOOL] },
]

/** The options of this Pi that must hold for its agents too, with the number of values that each takes. @type {Record<string, number>} */
const INHERITED = {
  "-e": 1, "--extension": 1, "-ne": 0, "--no-extensions": 0, "--skill": 1, "-ns": 0, "--no-skills": 0,
  "-nc": 0, "--no-context-files": 0, "--no-mcp": 0, "--offline": 0, "--api-key": 1,
}

/** @type {(options: Record<string, number>) => string[]} */
const given = (options) => {
  const args = process.argv.slice(2, process.argv.includes("--") ? process.argv.indexOf("--") : undefined)
  return args.flatMap((arg, i) => (Object.hasOwn(options, arg) ? args.slice(i, i + 1 + options[arg]) : []))
}

/** @type {(pattern: string) => boolean} */
const isMCP = (pattern) => pattern.startsWith("mcp__")

/** Returns the options that leave an agent those of its tools that the user's own session has.
 * @type {(agent: Agent, pool: string[]) => string[]} */
export const toolOptions = (agent, pool) => {
  const listed = (/** @type {Record<string, number>} */ options) => given(options).filter((_, i) => i % 2).flatMap((list) => list.split(","))
  const theirs = listed({ "-t": 1, "--tools": 1 }).filter(isMCP)
  const wanted = agent.tools?.filter(isMCP) ?? ["mcp__*"]
  const covers = (/** @type {string} */ outer, /** @type {string} */ inner) => outer === inner || (outer.endsWith("*") && inner.startsWith(outer.slice(0, -1)))
  const servers = theirs.length === 0 ? wanted : theirs.flatMap((t) => wanted.flatMap((w) => (covers(t, w) ? [w] : covers(w, t) ? [t] : [])))
  // A server whose tools are not offered directly is reached through the last two.
  const own = agent.tools && [...agent.tools, ...(servers.length > 0 ? ["codemode", "tool_search"] : [])]
  const searches = pool.includes("read") ? SEARCH : []
  const tools = [...new Set([...(own ? own.filter((t) => pool.includes(t) || searches.includes(t)) : [...pool.filter((t) => !isMCP(t)), ...searches]), ...servers])]
  const excluded = [...(agent.without ?? []), ...listed({ "-xt": 1, "--exclude-tools": 1 }), ...RESOURCES.filter((t) => own && !own.includes(t))]
  return [
    ...(tools.length > 0 ? ["--tools", tools.join(",")] : ["--no-tools"]),
    ...(excluded.length > 0 ? ["--exclude-tools", excluded.join(",")] : []),
    ...(servers.length > 0 || RESOURCES.some((t) => tools.includes(t)) ? [] : ["--no-mcp"]),
  ]
}

export class Agents {
  /** @type {Set<import("node:child_process").ChildProcess>} */ children = new Set()
  /** @type {(() => void)[]} */ waiting = []
  running = 0

  /** @param {Session} session */
  constructor(session) {
    this.session = session
    /** @type {Map<string, Agent & {plugin?: Plugin}>} */
    this.all = new Map([...BUILT_IN.map((agent) => /** @type {const} */ ([agent.name, agent])), ...session.all((p) => p.agents)])
  }

  /** Gives an agent a task and returns its report. @type {(name: string, task: string, signal?: AbortSignal, progress?: (text: string) => void) => Promise<string>} */
  run = async (name, task, signal, progress) => {
    const agent = this.all.get(name)
    if (!agent) throw new Error(`There is no agent ${name}. The agents are: ${[...this.all.keys()].join(", ")}.`)
    if (++this.running > MAX_RUNNING) await new Promise((resolve) => this.waiting.push(() => resolve(undefined)))
    try {
      signal?.throwIfAborted()
      return await this.converse(agent, this.spawn(agent, false, signal), task, signal, progress)
    } finally {
      this.running--
      this.waiting.shift()?.()
    }
  }

  /** Puts the question of a prompt or agent hook to the model, in a session of its own. @type {(question: Question) => Promise<string>} */
  judge = ({ text, model, tools, seconds }) => {
    const agent = { name: "hook", description: "", model, tools: tools ? ["read", ...SEARCH] : [] }
    const signal = AbortSignal.timeout(seconds * 1000)
    return this.converse(agent, this.spawn(agent, true, signal), text).catch((error) => {
      throw signal.aborted ? new Error(`it did not finish within ${seconds}s`) : error
    })
  }

  /** @param {Agent} agent @param {boolean} judge @param {AbortSignal} [signal] */
  spawn(agent, judge, signal) {
    const { pi, ctx, id, cwd, canAsk, plugins, env, shell, mcp, role: own } = this.session
    // The child may lack the tool through which true names are learnt. A hashed one cannot be guessed, so those go first.
    const renamed = [...mcp].filter(([name, { server, tool }]) => name !== `mcp__${server}__${tool}`)
      .sort(([a], [b]) => Number(HASHED.test(b)) - Number(HASHED.test(a)))
    /** @type {Role} */
    const role = {
      agent: agent.name, id: randomUUID(), session: id, depth: (own?.depth ?? 0) + 1, canAsk, judge, tools: own?.tools ?? pi.getActiveTools(),
      shell, mcp: renamed.slice(0, MAX_NAMES),
    }
    const args = [
      ...(existsSync(process.argv[1]) && !process.argv[1].includes("$bunfs") ? [process.argv[1]] : []), // Pi may be one binary
      "--mode", "rpc", "--no-session", ctx.isProjectTrusted() ? "--approve" : "--no-approve",
      "--model", agent.model ?? `${ctx.model.provider}/${ctx.model.id}`, "--thinking", agent.effort ?? pi.getThinkingLevel(),
      ...given(INHERITED), ...plugins.flatMap((p) => ["-e", p.loader]), ...toolOptions(agent, role.tools),
    ]
    const child = spawn(process.execPath, args, { cwd, signal, env: { ...env, [ROLE]: JSON.stringify(role) } })
    this.children.add(child)
    return child.on("close", () => this.children.delete(child))
  }

  /** @type {(agent: Agent, child: import("node:child_process").ChildProcessWithoutNullStreams, task: string,
   *   signal?: AbortSignal, progress?: (text: string) => void) => Promise<string>} */
  converse = (agent, child, task, signal, progress) => new Promise((resolve, reject) => {
    const send = (/** @type {Json} */ record) => child.stdin.write(`${JSON.stringify(record)}\n`)
    let [report, failure, printed, rest, turns, settled] = ["", "", "", "", 0, false]
    /** @type {(event: Json) => void} */
    const handle = (event) => {
      const { type, message } = event
      if (type === "extension_ui_request") void this.relay(agent, event, signal).then((answer) => answer && send({ type: "extension_ui_response", id: event.id, ...answer }))
      if (type === "tool_execution_start") progress?.(`${agent.name}: ${event.toolName} ${JSON.stringify(event.args).slice(0, 200)}`)
      if (type === "message_end" && message.role === "assistant") {
        report = textOf(message.content) || report
        failure = message.stopReason === "error" ? message.errorMessage : ""
        this.session.pi.appendUsage({ kind: "subagent", note: agent.name, provider: message.provider, model: message.model, usage: message.usage })
      }
      if (type === "turn_end" && event.toolResults.length > 0 && ++turns === agent.maxTurns) report = paragraphs(report, `(The agent stopped at its limit of ${turns} turns.)`)
      if (type === "response" && event.data?.disposition !== "started") failure = event.error ?? "an extension took its task"
      if (type === "agent_settled" || (type === "response" && failure)) {
        settled = true
        child.stdin.end()
      }
    }
    child.stdin.on("error", () => {}) // an early exit is reported below
    child.stderr.setEncoding("utf8").on("data", (text) => (printed = (printed + text).slice(-2000)))
    child.stdout.setEncoding("utf8").on("data", (text) => {
      const lines = (rest + text).split("\n")
      rest = lines.pop() ?? ""
      for (const line of lines) {
        try {
          handle(JSON.parse(line))
        } catch {} // another extension has printed something, or this session is over
      }
    })
    child.on("error", reject).on("close", () => {
      if (settled && !failure) resolve(report || "(The agent ended without a report.)")
      else reject(new Error(`The agent ${agent.name} failed: ${failure || printed.trim() || "its process ended early"}`))
    })
    send({ type: "prompt", message: task.replace(/^\//, " /") }) // a task is never a command
  })

  /** Shows a child's notice or dialog, and returns the answer to a dialog. @type {(agent: Agent, request: Json, signal?: AbortSignal) => Promise<Json | undefined>} */
  relay = async (agent, { method, title, message, options, placeholder, prefill, notifyType, timeout }, signal) => {
    if (method === "notify") this.session.tell(message, notifyType)
    if (!["confirm", "select", "input", "editor"].includes(method)) return
    if (!this.session.canAsk) return { cancelled: true }
    const answer = await this.session.dialog((ui) => ui[method](`${agent.name}: ${title}`, message ?? options ?? placeholder ?? prefill, { signal, timeout })).catch(() => undefined)
    return answer === undefined ? { cancelled: true } : method === "confirm" ? { confirmed: answer } : { value: answer }
  }

  /** Makes this session the agent that its parent asked for. @type {(role: Role) => void} */
  become = (role) => {
    const { pi, fill } = this.session
    const agent = this.all.get(role.agent)
    const { plugin } = agent ?? {}
    const body = plugin ? fill(plugin, readItem({ ...agent, plugin })) : ""
    pi.on("before_agent_start", (/** @type {Json} */ { systemPromptOptions: options }) => {
      if (body) options.customPrompt = body
      if (agent?.noSkills) options.skills = []
      options.sections.subagent = paragraphs(`You are the agent ${role.agent}, and another agent has given you a task.`,
        plugin ? "" : agent?.description, "Your last reply is all that it gets from you, so make that reply a complete report.")
    })
    pi.on("turn_end", (/** @type {Json} */ { turnIndex, toolResults }, /** @type {Json} */ ctx) => {
      if (toolResults.length > 0 && turnIndex + 1 >= (agent?.maxTurns ?? Infinity)) ctx.abort()
    })
  }

  listen = () => {
    const { pi, role } = this.session
    if (role && !role.judge) this.become(role)
    pi.on("session_shutdown", () => this.children.forEach((child) => child.kill()))
    if ((role?.depth ?? 0) >= MAX_DEPTH) return
    pi.registerTool({
      name: TOOL,
      label: "Agent",
      description: "Gives a task to one of the agents in the system prompt's list, and returns its report. The agent sees nothing of this " +
        "conversation, so put all that it needs in the prompt. To run several agents at once, make all the calls in one reply.",
      promptSnippet: "Give a task to an agent",
      parameters: {
        type: "object",
        required: ["subagent_type", "prompt"],
        properties: {
          subagent_type: { type: "string", enum: [...this.all.keys()] },
          description: { type: "string", description: "The task in a few words" },
          prompt: { type: "string", description: "The whole task" },
        },
      },
      // Before an MCP tool has run, Pi tells its true name only here, and only to a tool that is on.
      prepareLoadout: (/** @type {{registered: Json[]}} */ { registered }) => {
        for (const { name, label } of registered) {
          const [, server, tool] = /^([^/]+)\/(.+)$/s.exec(label) ?? []
          if (isMCP(name) && tool) this.session.mcp.set(name, { server, tool })
        }
      },
      // A hook's output, or a file of the plugin, may have told the model Claude Code's name.
      prepareArguments: (/** @type {Json} */ args) => {
        const name = args?.subagent_type ?? "general-purpose"
        return { ...args, subagent_type: this.all.has(name) ? name : ([...this.all.values()].find((agent) => agent.claude === name)?.name ?? name) }
      },
      /** @type {(id: string, args: Json, signal?: AbortSignal, onUpdate?: (result: Json) => void) => Promise<Json>} */
      execute: async (_, { subagent_type, prompt }, signal, onUpdate) => {
        const result = (/** @type {string} */ text) => ({ content: [{ type: "text", text }], details: {} })
        return result(await this.run(subagent_type, prompt, signal, (text) => onUpdate?.(result(text))))
      },
    })
    // Some providers limit the length of a tool's description.
    const list = [...this.all.values()].map(({ name, description }) => `<agent name="${name}">${description}</agent>`).join("\n")
    pi.on("before_agent_start", (/** @type {Json} */ { systemPromptOptions: options }) => {
      if (pi.getActiveTools().includes(TOOL)) options.sections.agents = `The ${TOOL} tool can start these agents:\n${list}`
    })
  }
}
