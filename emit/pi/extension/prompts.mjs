// Written by ceconv. It expands commands and skills as Claude Code does. Pi's own prompt
// templates lose quotes, have no escapes, and cannot have a colon in their name on Windows.
import { readFileSync, statSync } from "node:fs"
import { areWords, outputOf, paragraphs, split, withOutputs } from "../../internal/glue/shared.mjs"
import { resolved } from "./hooks.mjs"
import { readItem } from "./session.mjs"

/**
 * @import { Json } from "../../internal/glue/shared.mjs"
 * @import { Agents } from "./agents.mjs"
 * @import { Hooks } from "./hooks.mjs"
 * @import { Plugin, Prompt, Session } from "./session.mjs"
 * @typedef {Prompt & {plugin: Plugin}} Item
 */

const START_MS = 30_000 // Pi does not say when a message that it was sent fails to start a turn
const MAX_ATTACHED = 256 * 1024 // bytes

export class Prompts {
  /** Called when a turn has started. @type {(value?: unknown) => void} */ started = () => {}
  /** The model to go back to after a command that has its own. @type {Json | undefined} */ usual
  /** The names of other extensions' commands. @type {string[]} */ taken = []

  /** @param {Session} session @param {Hooks} hooks @param {Agents} agents */
  constructor(session, hooks, agents) {
    this.session = session
    this.hooks = hooks
    this.agents = agents
    this.commands = session.all((p) => p.commands)
    this.skills = session.all((p) => p.skills)
  }

  /** Fills in a text, and replaces its inline commands with their output. One that may not run here stays a
   * request to the model, whose call the hooks then see. @type {(item: Item, text: string, args?: string) => Promise<string>} */
  expand = async (item, text, args) => {
    const { pi, cwd, shell } = this.session
    const active = pi.getActiveTools()
    if (active.includes("read") && item.tools?.some((tool) => !active.includes(tool))) pi.setActiveTools([...active, ...item.tools])
    const words = split(args ?? "")
    let taken = false
    /** @type {(index: number, otherwise: string) => string} */
    const argument = (index, otherwise) => {
      const value = index < 0 ? args : words[index]
      taken ||= value !== undefined
      return value ?? otherwise
    }
    const fill = (/** @type {string} */ text) => this.session.fill(item.plugin, text, argument)
    text = fill(text)
    const unused = args && !taken ? `ARGUMENTS: ${args}` : ""
    /** @type {Map<string, string | undefined>} */
    const outputs = new Map()
    for (const inline of active.includes("bash") ? (item.inline ?? []) : []) {
      if (inline.command.includes("${CECONV_ARGUMENT ") && !areWords(args ?? "", inline.anyWords)) continue
      const [request, command] = [fill(inline.text), fill(inline.command)]
      if (text.includes(request) && (await this.hooks.permits("bash", { command }))) outputs.set(request, await outputOf(command, cwd, pi.getSettings().shellPath, shell))
    }
    return paragraphs(withOutputs(text, outputs), unused, ...(args === undefined ? [] : await this.attachments(paragraphs(text, unused))))
  }

  /** Returns the files that a text mentions as "@path". One that is large or no text is left for the model to read.
   * @type {(text: string) => Promise<string[]>} */
  attachments = async (text) => {
    const { pi, cwd } = this.session
    const attached = []
    for (const name of new Set(pi.getActiveTools().includes("read") ? text.match(/(?<=(^|\s)@)[^\s`,]*[^\s`,.:;)?!]/g) : [])) {
      try {
        const file = resolved(name, cwd)
        const info = statSync(file)
        if (!info.isFile() || info.size > MAX_ATTACHED || !(await this.hooks.permits("read", { path: file }))) continue
        const content = readFileSync(file, "utf8")
        if (!content.includes("\0")) attached.push(`<file name="${file}">\n${content}\n</file>`)
      } catch {} // it names no file
    }
    return attached
  }

  /** Lets the menu find a command by its plugin's name, as Claude Code's does. @type {(current: Json) => Json} */
  menu = (current) => ({
    triggerCharacters: current.triggerCharacters,
    applyCompletion: current.applyCompletion.bind(current),
    shouldTriggerFileCompletion: current.shouldTriggerFileCompletion?.bind(current),
    /** @type {(lines: string[], line: number, column: number, options: Json) => Promise<Json | null>} */
    getSuggestions: async (lines, line, column, options) => {
      const found = await current.getSuggestions(lines, line, column, options)
      const [prefix, items] = [lines[line].slice(0, column), found?.items ?? []]
      const more = [...this.commands.values()].filter(({ name, claude }) =>
        line === 0 && prefix.length > 1 && `/${claude}`.startsWith(prefix) && !this.taken.includes(name) && !items.some((/** @type {Json} */ item) => item.value === name))
      return more.length === 0 ? found : { prefix, items: [...items, ...more.map(({ name, description }) => ({ value: name, label: name, description }))] }
    },
  })

  /** Returns the message for a command that the user has typed, unless a hook blocks it.
   * @type {(item: Item, args: string) => Promise<string | undefined>} */
  invoke = async (item, args) => {
    const { pi, ctx, tell } = this.session
    const typed = `/${item.name} ${args}`.trimEnd()
    const submitted = await this.hooks.submit(typed, true)
    if (!submitted) return
    const text = await this.expand(item, readItem(item).replace(/^---\n.*?\n---\n+/s, (header) => (item.path.endsWith("/SKILL.md") ? "" : header)), args)
    submitted.text = item.fork ? `I ran ${typed} in the agent ${item.fork}. Pass its report on to me:\n\n${await this.fork(item.fork, text)}` : text
    if (item.model && !item.fork) {
      const [provider, ...id] = item.model.split("/")
      const model = ctx.modelRegistry.find(provider, id.join("/"))
      this.usual ??= ctx.model
      if (!model || !(await pi.setModel(model))) tell(`${typed} uses the session's model, because Pi cannot use ${item.model}.`)
    }
    return submitted.text
  }

  /** @type {(agent: string, text: string) => Promise<string>} */
  fork = async (agent, text) => {
    const { ui } = this.session.ctx
    const control = new AbortController()
    const unlisten = ui.onTerminalInput((/** @type {string} */ key) => void (/^\x1b(\[27(;1)?u)?$/.test(key) && control.abort()))
    const show = (/** @type {string | undefined} */ status) => ui.setStatus("ceconv", status)
    show(`${agent} is working; Escape stops it`)
    return this.agents.run(agent, text, control.signal, show).finally(() => {
      unlisten()
      show(undefined)
    })
  }

  /** @type {(item: Item, args: string, ctx: Json) => Promise<void>} */
  command = async (item, args, ctx) => {
    const text = await this.invoke(item, args.trim())
    if (text === undefined) return
    const started = ctx.isIdle() && new Promise((resolve) => {
      this.started = resolve
      setTimeout(resolve, START_MS).unref()
    })
    this.session.pi.sendUserMessage(text, { deliverAs: "followUp" })
    if (ctx.mode === "tui") return
    await started
    if (!ctx.hasUI) await ctx.waitForIdle() // or else Pi would exit
  }

  /** A prompt. It may start a skill in Pi's own way, or a command by its name in Claude Code. @type {(event: Json) => Promise<Json | undefined>} */
  input = async ({ text, source }) => {
    if (source === "extension") return
    const [, name = "", args] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? []
    const skill = this.skills.get(name.replace(/^skill:/, ""))
    const item = this.commands.get(skill?.command ?? name) ?? skill ?? [...this.commands.values()].find((command) => command.claude === name)
    if (!item) return (await this.hooks.submit(text)) ? undefined : { action: "handled" }
    const expanded = await this.invoke(item, args.trim()).catch((error) => void this.session.tell(error.message, "error"))
    return expanded === undefined ? { action: "handled" } : { action: "transform", text: expanded }
  }

  listen = () => {
    const { pi, ctx, cwd } = this.session
    // Of two extensions' commands with one name, Pi would leave it to neither.
    this.taken = pi.getCommands().filter((/** @type {Json} */ { source }) => source === "extension").map((/** @type {Json} */ { name }) => name)
    for (const item of this.commands.values()) {
      pi.registerCommand(this.taken.includes(item.name) ? `${item.plugin.stem}:${item.name}` : item.name, { description: item.description, handler: (/** @type {string} */ args, /** @type {Json} */ ctx) => this.command(item, args, ctx) })
    }
    ctx.ui.addAutocompleteProvider(this.menu)
    pi.on("input", this.input)
    pi.on("agent_start", () => this.started())
    pi.on("agent_settled", async () => {
      if (this.usual) await pi.setModel(this.usual)
      this.usual = undefined
    })
    pi.on("tool_result", async (/** @type {Json} */ { toolName, input, content, isError }) => {
      const item = toolName === "read" && !isError && this.session.textAt(resolved(input.path, cwd))
      if (!item) return
      // Nothing runs for a text that is only read.
      return { content: [{ type: "text", text: await this.expand(item.invoked ? item : { ...item, inline: [] }, content[0].text.replaceAll("\r\n", "\n")) }] }
    })
  }
}
