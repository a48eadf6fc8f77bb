// Written by ceconv. One session of Pi, and the converted plugins that it has loaded.
import { existsSync, mkdirSync, readFileSync } from "node:fs"
import path from "node:path"
import { dataHome, readHooks } from "../../internal/glue/shared.mjs"

/**
 * @import { Handler, Json, Switches } from "../../internal/glue/shared.mjs"
 * @import { Copy } from "./loader.js"
 * @typedef {{name: string, claude?: string, description: string, path?: string, model?: string, effort?: string, maxTurns?: number,
 *   tools?: string[], without?: string[], checked?: boolean}} Agent
 * @typedef {{name: string, claude?: string, path: string, description?: string, command?: string, fork?: string, model?: string,
 *   inline?: {text: string, command: string, anyWords?: boolean}[]}} Prompt
 * @typedef {{text?: string, variable?: string, default?: string}[]} Value
 * @typedef {{name: string, command?: Value[], env?: Record<string, Value>, url?: Value, headers?: Record<string, Value>,
 *   timeout?: number, oauth?: Json, helper?: {script: string, dir: Value, env: Record<string, Value>, trusted?: boolean}}} Server
 * @typedef {Copy & Switches & {root: string, stem: string, project?: boolean, handlers: Handler[],
 *   agents: Agent[], commands: Prompt[], skills: Prompt[], servers: Server[], private: string[]}} Plugin
 * @typedef {{agent: string, id: string, session: string, depth: number, canAsk: boolean, tools: string[], judge?: boolean}} Role
 *   what a child session is told of itself; `tools` are those of the user's own session, and a judge answers a hook
 */

const DATA_VERSION = 1

export const ROLE = "CECONV_AGENT"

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
  try {
    const data = JSON.parse(readFileSync(file, "utf8"))
    if (data.version !== DATA_VERSION) throw new Error(`it is in format ${data.version}`)
    return { handlers: [], ...(data.hooks && readHooks(dir)), ...base, ...parts(data) }
  } catch (error) {
    tell(`${file} cannot be read (${error}), so the plugin's agents, commands and servers are missing. Convert the plugin again.`)
    return { handlers: [], ...(existsSync(path.join(dir, "hooks.json")) && readHooks(dir)), ...base, ...parts({}) }
  }
}

export class Session {
  role = takeRole()
  /** The environment before any hook has added to it for the model's shell. */
  env = { ...process.env }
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
