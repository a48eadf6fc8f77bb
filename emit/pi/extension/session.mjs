// Written by ceconv. One session of Pi, and the converted plugins that it has loaded.
import { existsSync, mkdirSync, readFileSync, realpathSync } from "node:fs"
import path from "node:path"
import { dataHome, readHooks } from "../../internal/glue/shared.mjs"

/**
 * @import { Handler, Json, Switches } from "../../internal/glue/shared.mjs"
 * @import { Copy } from "./loader.js"
 * @typedef {{name: string, claude?: string, description: string, path?: string, model?: string, effort?: string, maxTurns?: number,
 *   tools?: string[], without?: string[], checked?: boolean, noSkills?: boolean}} Agent
 * @typedef {{name: string, claude?: string, path: string, description?: string, command?: string, fork?: string, model?: string,
 *   userOnly?: boolean, tools?: string[], inline?: {text: string, command: string, anyWords?: boolean}[]}} Prompt
 * @typedef {{text?: string, variable?: string, default?: string}[]} Value
 * @typedef {{name: string, command?: Value[], env?: Record<string, Value>, url?: Value, headers?: Record<string, Value>,
 *   timeout?: number, oauth?: Json, helper?: {script: string, dir: Value, env: Record<string, Value>, trusted?: boolean}}} Server
 * @typedef {Copy & Switches & {root: string, stem: string, project?: boolean, handlers: Handler[],
 *   agents: Agent[], commands: Prompt[], skills: Prompt[], servers: Server[], private: string[]}} Plugin
 * @typedef {{agent: string, id: string, session: string, depth: number, canAsk: boolean, tools: string[], judge?: boolean,
 *   shell?: Record<string, string>, mcp?: [string, MCPTool][]}} Role
 *   what a child session is told of itself; `tools` are those of the user's own session, and a judge answers a hook
 * @typedef {{server: string, tool: string}} MCPTool
 */

const DATA_VERSION = 1

export const ROLE = "CECONV_AGENT"

/** Pi's name for an MCP tool ends in a hash if it would be too long, or would clash. */
export const HASHED = /^mcp__.*_[0-9a-f]{8}$/

/** Takes the role out of the environment, so that a Pi which the agent's shell starts is no agent. @type {() => Role | undefined} */
const takeRole = () => {
  const text = process.env[ROLE]
  delete process.env[ROLE]
  return text ? JSON.parse(text) : undefined
}

/** @type {(copy: Copy, tell: (message: string) => void) => Plugin} */
const readPlugin = (copy, tell) => {
  const { dir } = copy
  const file = path.join(dir, "extension.json")
  const base = { ...copy, root: path.dirname(path.dirname(dir)), stem: path.basename(dir) }
  /** @type {(data: Json) => Pick<Plugin, "project" | "agents" | "commands" | "skills" | "servers" | "private">} */
  const parts = (data) => {
    const named = (/** @type {string} */ key) => (data[key] ?? []).map((/** @type {Json} */ item) => ({ ...item, name: item.name.toString() }))
    return { project: data.project, agents: named("agents"), commands: named("commands"), skills: named("skills"), servers: named("servers"), private: [...(data.private ?? [])] }
  }
  // With neither file, nothing says that the plugin had no guard.
  let hooks = existsSync(path.join(dir, "hooks.json")) || !existsSync(file)
  try {
    const data = JSON.parse(readFileSync(file, "utf8"))
    hooks ||= data.hooks
    if (data.version !== DATA_VERSION) throw new Error(`it is in format ${data.version}`)
    return { handlers: [], ...(hooks && readHooks(dir)), ...base, ...parts(data) }
  } catch (error) {
    tell(`${file} cannot be read (${error}), so the plugin's agents, commands and servers are missing. Convert the plugin again.`)
    return { handlers: [], ...(hooks && readHooks(dir)), ...base, ...parts({}) }
  }
}

/** @type {(file: string) => string} */
const real = (file) => {
  try {
    return realpathSync.native(file)
  } catch {
    return file // it is not there
  }
}

export class Session {
  role = takeRole()
  /** The environment before anything was added to it for the model's shell. */
  env = { ...process.env }
  /** The variables that hooks and set-ups have for the model's shell. */
  shell = this.role?.shell ?? {}
  /** What servers call their tools, by Pi's names for those. */
  mcp = new Map(this.role?.mcp)
  /** @type {Map<string, Prompt & {plugin: Plugin, invoked: boolean}> | undefined} */ #texts
  /** @type {Promise<unknown>} */ #dialogs = Promise.resolve()
  /** Pi refuses every use of a session that has been replaced. */
  over = false

  /** @param {Json} pi @param {Json} ctx @param {Copy[]} copies */
  constructor(pi, ctx, copies) {
    this.pi = pi
    this.ctx = ctx
    /** @type {string} */ this.cwd = ctx.cwd
    /** @type {string} */ this.id = this.role?.session ?? ctx.sessionManager.getSessionId()
    /** @type {boolean} */ this.canAsk = this.role?.canAsk ?? ctx.hasUI
    /** The project's come first, and so win a name. */
    this.plugins = copies.map((copy) => readPlugin(copy, this.tell)).sort((a, b) => Number(!!b.project) - Number(!!a.project))
    /** The plugin's agent that this session is, if any. */
    this.agent = this.all((p) => p.agents).get(this.role?.agent ?? "")
  }

  /** Returns the command or skill whose text a file is. Reading it is the use of a skill, and so `invoked`,
   * only where Claude Code's model could call the Skill tool for it. @param {string} file */
  textAt(file) {
    if (!/\.md$/i.test(file)) return
    this.#texts ??= new Map([
      ...[...this.all((p) => p.commands).values()].map((item) => ({ ...item, invoked: false })),
      ...[...this.all((p) => p.skills).values()].map((item) => ({ ...item, invoked: !item.userOnly && !this.agent?.noSkills })),
    ].map((item) => [real(path.join(item.plugin.root, item.path)), item]))
    return this.#texts.get(real(file))
  }

  /** The items of one kind, by name.
   * @template T @param {(plugin: Plugin) => (T & {name: string})[]} pick @returns {Map<string, T & {plugin: Plugin}>} */
  all(pick) {
    const found = new Map()
    for (const plugin of this.plugins) for (const item of pick(plugin)) if (!found.has(item.name)) found.set(item.name, { ...item, plugin })
    return found
  }

  /** Shows the user a text. @type {(message?: string, level?: string) => void} */
  tell = (message, level = "warning") => {
    if (!message || this.over) return
    if (this.ctx.hasUI) this.ctx.ui.notify(message, level)
    else process.stderr.write(`${message}\n`)
  }

  /** Shows one dialog at a time, since agents work side by side. @template T @param {(ui: Json) => Promise<T>} show @returns {Promise<T>} */
  dialog(show) {
    const answer = this.#dialogs.then(() => show(this.ctx.ui))
    this.#dialogs = answer.catch(() => {})
    return answer
  }

  /** Returns what one of ceconv's own placeholders stands for, if the name is one. @type {(plugin: Plugin, name: string) => string | undefined} */
  valueOf = (plugin, name) => {
    if (name === "CECONV_DATA") mkdirSync(path.join(dataHome, "data", plugin.stem), { recursive: true })
    return { CECONV_ROOT: plugin.root, CECONV_DATA: dataHome, CLAUDE_PROJECT_DIR: this.cwd, CLAUDE_SESSION_ID: this.id }[name]
  }

  /** Fills in the placeholders of a text, in one pass, so that no argument is searched in turn.
   * @type {(plugin: Plugin, text: string, argument?: (index: number, otherwise: string) => string) => string} */
  fill = (plugin, text, argument = (_, otherwise) => otherwise) =>
    text.replace(/\$\{(?:(CECONV_ROOT|CECONV_DATA|CLAUDE_PROJECT_DIR|CLAUDE_SESSION_ID)|CECONV_ARGUMENT (-?\d+) ([^}]*))\}/g,
      (whole, name, index, otherwise) => (name ? (this.valueOf(plugin, name) ?? whole) : argument(Number(index), otherwise)))
}

/** @type {(item: {plugin: Plugin, path?: string}) => string} */
export const readItem = (item) => readFileSync(path.join(item.plugin.root, item.path ?? ""), "utf8").replaceAll("\r\n", "\n")
