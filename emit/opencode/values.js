// Written by ceconv, and the same for every plugin. It fills in what is known only
// when OpenCode runs, in the items that ../ceconv/<plugin>/values.json lists, runs their
// inline commands within the user's rules, and holds agents to their tools.
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs"
import { homedir } from "node:os"
import path from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { areWords, dataHome, headersFrom, lacksSecret, leavesProject, outputOf, readStore, split, valueOf, withOutputs } from "../internal/glue/shared.mjs"

/**
 * @typedef {{permission: string, pattern: string}} Rule
 * @typedef {{agent: string, allow: Rule[], deny?: Rule[]}} Grant
 * @typedef {{agent: string, without?: string, others?: {server?: string, tool: string}[]}} Limit
 * @typedef {{in: string, text: string, command: string, parts: string[], unasked?: boolean, outside?: boolean,
 *   anyWords?: boolean}} Inline
 * @typedef {Rule & {action: string}} Ruling
 * @typedef {{text?: string, prompt?: string, agent?: string, synthetic?: boolean, [key: string]: unknown}} Part
 * @typedef {{version: number, agents?: string[], commands?: string[], skills?: string[],
 *   servers?: string[], grants?: Grant[], limits?: Limit[], inline?: Inline[], allow?: Rule[], originals?: string[],
 *   private?: string[], readable?: boolean, names?: {kind: string, host: string, claude: string}[],
 *   unfilled?: Record<string, string[]>,
 *   helpers?: Record<string, Helper>, languageServers?: Record<string, LanguageServer>}} Values
 * @typedef {{script: string, dir: string, env: Record<string, string>, trusted?: boolean}} Helper
 * @typedef {{command?: string[], env?: Record<string, string>, disabled?: boolean}} LanguageServer
 * @typedef {Record<string, string | Record<string, string>>} Permissions
 * @typedef {{command?: string[], url?: string, environment?: Record<string, string>,
 *   headers?: Record<string, string>, enabled?: boolean}} Server
 * @typedef {{agent?: Record<string, {prompt?: string, permission?: Permissions}>,
 *   command?: Record<string, {template: string}>, mcp?: Record<string, Server>,
 *   permission?: Permissions | string, shell?: string, lsp?: boolean | Record<string, LanguageServer>}} Config
 */

const self = fileURLToPath(import.meta.url)
const root = path.dirname(path.dirname(self))
const stem = path.basename(self).slice("ceconv-".length, -".values.js".length)
const own = path.join(root, "ceconv", stem)

/** Whether every text that matches `inner` also matches `outer`. @type {(outer: string, inner: string) => boolean} */
const covers = (outer, inner) => {
  const source = outer.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", "[^*]")
  return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`, "s").test(inner)
}

/** Whether some text could match both. @type {(a: string, b: string) => boolean} */
const overlap = (a, b) => {
  const [x, y] = [a, b].map((pattern) => pattern.split(/ ?[*?]/)[0])
  return x.startsWith(y) || y.startsWith(x)
}

/** The user's rules for a permission, in order. @type {(config: Config, permission: string) => string[][]} */
const userRules = (config, permission) => {
  const all = typeof config.permission === "string" ? { "*": config.permission } : (config.permission ?? {})
  const rules = permission === "read" ? [["*.env", "ask"], ["*.env.*", "ask"]] : [] // OpenCode's defaults
  for (const [key, value] of Object.entries(all)) {
    if (covers(key, permission)) rules.push(...(typeof value === "string" ? [["*", value]] : Object.entries(value)))
  }
  return rules
}

/** Rules that say, within `pattern`, what the user's say, and allow nothing outside it.
 * @type {(pattern: string, rules: string[][]) => string[][]} */
const within = (pattern, rules) => {
  let result = [[pattern, "allow"]]
  for (const [theirs, action] of rules) {
    if (covers(theirs, pattern)) result = [[pattern, action]]
    else if (covers(pattern, theirs) || (action === "deny" && overlap(pattern, theirs))) result.push([theirs, action])
    else if (action === "ask" && overlap(pattern, theirs)) result = result.map(([p, a]) => [p, a === "allow" ? "ask" : a])
  }
  return result
}

/** Makes a rule the last of its permission, and so the one that wins.
 * @type {(permissions: Permissions, permission: string, pattern: string, action: string) => void} */
const setLast = (permissions, permission, pattern, action) => {
  const old = permissions[permission] ?? {}
  const rules = typeof old === "string" ? { "*": old } : old
  delete rules[pattern]
  delete permissions[permission]
  permissions[permission] = { ...rules, [pattern]: action }
}

/** `base` leads from the repository's root, where OpenCode's paths start, to the project.
 * @type {(config: Config, grant: Grant, base: string) => void} */
const applyGrant = (config, grant, base) => {
  const permissions = config.agent?.[grant.agent]?.permission
  if (!permissions) return
  for (const { permission, pattern: written } of grant.allow) {
    const pattern = base && (permission === "read" || permission === "edit") ? `${base}/${written}` : written
    for (const [p, action] of within(pattern, userRules(config, permission))) setLast(permissions, permission, p, action)
    // A grant of all of a server's tools would hide the user's rules for single ones.
    for (const key of Object.keys(typeof config.permission === "object" ? config.permission : {})) {
      if (key === permission || !covers(permission, key)) continue
      for (const [p, action] of within("*", userRules(config, key))) setLast(permissions, key, p, action)
    }
  }
  for (const { permission, pattern } of grant.deny ?? []) setLast(permissions, permission, pattern, "deny")
}

/** Allows a call where OpenCode would ask only for want of a rule. The user's own rules about it come
 * later, and so still win. @type {(config: Config, rule: Rule) => void} */
const allow = (config, { permission, pattern }) => {
  const all = typeof config.permission === "string" ? { "*": config.permission } : (config.permission ?? {})
  const theirs = userRules(config, permission)
  const at = theirs.findLastIndex(([p]) => p === "*")
  const named = Object.keys(all).some((key) => key !== "*" && overlap(key, permission))
  if (theirs[at]?.[1] !== "ask" || (pattern === "*" && named)) return
  // A star would also match a redirection, which Claude Code asks about.
  const redirected = pattern.endsWith(" *") ? [">", "<"].map((sign) => [`${pattern}${sign}*`, "ask"]) : []
  config.permission = all
  delete all[permission]
  for (const [p, action] of [["*", "ask"], [pattern, "allow"], ...redirected, ...theirs.slice(at + 1)]) setLast(all, permission, p, action)
}

/** Opens the plugin's own folder, ahead of the user's rules so that those win. @type {(config: Config) => void} */
const openFiles = (config) => {
  const all = (config.permission ??= {})
  if (typeof all === "string" || typeof all.external_directory === "string") return
  const rules = { [path.join(own, "*")]: "allow", ...all.external_directory }
  config.permission = "external_directory" in all ? { ...all, external_directory: rules } : { external_directory: rules, ...all }
}

/** The tools that an agent's file can deny, and those that reach nothing by themselves. */
const GOVERNED = ["read", "glob", "grep", "list", "edit", "write", "apply_patch", "bash", "task", "skill", "lsp", "webfetch",
  "websearch", "todowrite", "question", "invalid", "hookapproval", "StructuredOutput"]

/** Returns what a call would do that the agent may not, if anything.
 * @type {(limit: Limit, tool: string, patch: string, servers: string[]) => string | undefined} */
const oversteps = ({ without, others }, tool, patch, servers) => {
  if (tool === without) return `using ${tool}`
  if (tool === "apply_patch") {
    if (without === "write" && /^\s*\*\*\* Add File:/m.test(patch)) return "writing a whole file"
    if (without === "edit" && /^\s*\*\*\* Update File:/m.test(patch)) return "editing part of a file"
    // Neither Write nor Edit can do these, and OpenCode tries no rule on a move's target.
    if (/^\s*\*\*\* (Delete File|Move to):/m.test(patch)) return "deleting or moving a file with a patch"
  }
  if (!others || GOVERNED.includes(tool)) return
  // "db_admin_drop" is no tool of the server db, if there is a server db_admin.
  const word = (/** @type {string} */ name) => name.replace(/[^\w-]/g, "_")
  const server = servers.map(word).filter((s) => tool.startsWith(`${s}_`)).sort((a, b) => b.length - a.length)[0]
  const listed = others.some((other) =>
    other.server ? server && covers(other.server, server) && covers(other.tool, tool.slice(server.length + 1)) : covers(other.tool, tool))
  return listed ? undefined : `using ${tool}`
}

/** Whether an agent's rules let an inline command run with nobody asked.
 * @type {(inline: Inline, rules: Ruling[], config: Config) => boolean} */
const mayRun = (inline, rules, config) => {
  /** A star in a command is no wildcard. @type {(pattern: string, command: string) => boolean} */
  const fits = (pattern, command) => covers(pattern, command) || covers(pattern, command.replaceAll("*", "\0"))
  const ruling = (/** @type {string} */ command) => rules.findLast((r) => covers(r.permission, "bash") && fits(r.pattern, command))
  const whole = ruling(inline.command)
  if (whole?.action !== "allow" && whole?.pattern !== "*") return false
  if (!inline.parts.every((part) => ruling(part)?.action === "allow")) return false
  // The shim cannot tell which paths it names, so any rule of the user's about other folders holds it back.
  if (inline.outside && userRules(config, "external_directory").some(([, action]) => action !== "allow")) return false
  // OpenCode allows every command by default. In Claude Code it takes a rule that the user wrote.
  const theirs = userRules(config, "bash")
  return inline.unasked || inline.parts.every((part) => theirs.findLast(([pattern]) => fits(pattern, part))?.[1] === "allow")
}

/** Keeps OpenCode from filling in a template's arguments, which it would damage or run. @type {(text: string) => string} */
const hide = (text) => text.replace(/\$(?=ARGUMENTS|\d)/g, "$&\u2064")

/** What `hide` makes of a placeholder, which counts from 1; or with U+2063, one that counts from 0. */
const PLACEHOLDER = /\$(?:\u2064(ARGUMENTS|\d+)|\u2063(\d))/g

/** Returns the paths and agents that a text mentions, as OpenCode finds them. @type {(text: string) => string[]} */
const mentions = (text) => [...text.matchAll(/(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)/g)].map((match) => match[1]).filter(Boolean)

/** @type {(args: string, inline: Inline) => boolean} */
const fitsInto = (args, inline) => !/\$(\u2063?\d|ARGUMENTS)/.test(inline.command) || areWords(args, inline.anyWords)

/** The language servers that OpenCode has itself. Any "lsp" switches them all on, and many are then downloaded. */
const BUILT_IN = ["astro", "bash", "biome", "clangd", "clojure-lsp", "csharp", "dart", "deno", "dockerfile", "elixir-ls", "eslint", "fsharp",
  "gleam", "gopls", "haskell-language-server", "jdtls", "julials", "kotlin-ls", "lua-ls", "nixd", "ocaml-lsp", "oxlint", "php intelephense",
  "prisma", "pyright", "razor", "ruby-lsp", "rust", "sourcekit-lsp", "svelte", "terraform", "texlab", "tinymist", "ty", "typescript", "vue",
  "yaml-ls", "zls"]

/** Adds a language server, unless the user has switched those off. @type {(config: Config, name: string, server: LanguageServer) => void} */
const addLanguageServer = (config, name, server) => {
  if (config.lsp === false) return
  const theirs = config.lsp ?? Object.fromEntries(BUILT_IN.map((id) => [id, { disabled: true }]))
  config.lsp = { [name]: server, ...(theirs === true ? {} : theirs) }
}

/** @param {{client: any, directory: string, worktree: string}} context */
export default async ({ client, directory, worktree }) => {
  /** @type {Values} */
  const values = JSON.parse(readFileSync(path.join(own, "values.json"), "utf8"))
  const inProject = path.basename(root) === ".opencode" && path.dirname(root) !== homedir()
  const project = inProject ? path.dirname(root) : worktree === path.parse(worktree).root ? directory : worktree

  /** @type {(text: string) => string} */
  const paths = (text) =>
    text.replace(/\$\{(CECONV_ROOT|CECONV_DATA|CLAUDE_PROJECT_DIR)\}/g, (_, name) => {
      if (name === "CECONV_DATA") mkdirSync(path.join(dataHome, "data", stem), { recursive: true })
      return name === "CECONV_ROOT" ? root : name === "CECONV_DATA" ? dataHome : directory
    })

  const stored = values.private ? readStore(root, stem) : {}

  /** @type {(text: string) => string} */
  const variables = (text) => paths(text).replace(/\$\{(\w+):-([^}]*)\}/g, (_, name, fallback) => valueOf(stored, name) || fallback)

  /** Switches off a server that lacks a secret, and says which. @type {(name: string, server: Server) => void} */
  const checkSecrets = (name, server) => {
    const missing = values.private?.find((v) => valueOf(stored, v) === undefined && JSON.stringify(server).includes(`\${${v}:-}`))
    if (!missing) return
    server.enabled = false
    const message = lacksSecret(name, stem, missing)
    console.error(message)
    setTimeout(() => client.tui?.showToast({ body: { message, variant: "warning", duration: 15_000 } }).catch(() => {}), 3000).unref()
  }

  /** The commands whose arguments are hidden from OpenCode, with their `unfilled`. @type {Map<string, string[]>} */
  const hidden = new Map()

  /** The last step, after OpenCode has acted on the text, which U+2060 kept it from doing.
   * @type {(text: string, session: string, args?: string, name?: string) => string} */
  const finish = (text, session, args = "", name = "") => {
    const words = split(args)
    return paths(text)
      .replaceAll("${CLAUDE_SESSION_ID}", session)
      .replace(PLACEHOLDER, (_, n, position) =>
        n === "ARGUMENTS" ? args : n ? (words[n - 1] ?? hidden.get(name)?.[n - 1] ?? "") : (words[position] ?? `$${position}`))
      .replace(/(?<=[$!])\u2060|\u2060(?=\d)/g, "")
  }

  /** Finishes a command's text. Where its arguments were hidden, it adds them if no placeholder takes any.
   * @type {(text: string, input: {command: string, sessionID: string, arguments: string}) => string} */
  const finishCommand = (text, { command, sessionID, arguments: args }) => {
    const count = split(args).length
    const taken = [...text.matchAll(PLACEHOLDER)].some(([, n, position]) => n === "ARGUMENTS" || Number(position ?? Number(n) - 1) < count)
    return finish(text, sessionID, args, command) + (hidden.has(command) && count > 0 && !taken ? `\n\nARGUMENTS: ${args}` : "")
  }

  /** The part that OpenCode would have added for a mention among the arguments. @type {(name: string) => Part[]} */
  const attachment = (name) => {
    for (const file of name.startsWith("~/") ? [path.join(homedir(), name.slice(2))] : [directory, project].map((dir) => path.resolve(dir, name))) {
      try {
        return [{ type: "file", url: pathToFileURL(file).href, filename: name, mime: statSync(file).isDirectory() ? "application/x-directory" : "text/plain" }]
      } catch {
        // It is no file, or not in this folder.
      }
    }
    return Object.hasOwn({ general: {}, explore: {}, ...settings.agent }, name) ? [{ type: "agent", name }] : []
  }

  /** @type {(name: string) => string} */
  const commandFile = (name) => path.join(root, "commands", `${name.replaceAll(":", "--")}.md`)

  /** Whether a command is ours, and not one of the user's that has taken its place. @type {(name: string, template: string) => boolean} */
  const isOurs = (name, template) => existsSync(commandFile(name)) && readFileSync(commandFile(name), "utf8").includes(template)

  /** @type {Config} */
  let settings = {}
  /** The agent of each session. @type {Map<string, string>} */
  const agents = new Map()
  /** The command that a session's next message comes from. @type {Map<string, {command: string, arguments: string}>} */
  const invoked = new Map()
  const limitOf = (/** @type {string} */ session) => values.limits?.find((limit) => limit.agent === agents.get(session))

  /** Replaces a command's or skill's inline commands with their output. One that may not run here stays a
   * request to the model, whose call OpenCode then asks about or refuses.
   * @type {(text: string, name: string, session: string, args?: string, subagent?: string) => Promise<string>} */
  const expand = async (text, name, session, args = "", subagent = undefined) => {
    const fill = (/** @type {string} */ text) => finish(hide(text), session, args, name)
    const found = (values.inline ?? [])
      .filter((inline) => inline.in === name && fitsInto(args, inline))
      .map((inline) => ({ ...inline, text: fill(inline.text), command: fill(inline.command), parts: inline.parts.map(fill),
        outside: inline.outside || (inline.anyWords && leavesProject(args)) }))
      .filter((inline) => text.includes(inline.text))
    if (found.length === 0) return text

    const [known, info] = await Promise.all([client.app.agents(), client.session.get({ path: { id: session } })])
    /** @type {Ruling[][]} */
    const rulesets = [agents.get(session), subagent ?? agents.get(session)].map((agent) =>
      [...(known.data?.find((/** @type {{name: string}} */ a) => a.name === agent)?.permission ?? []), ...(info.data?.permission ?? [])])
    /** @type {Map<string, string | undefined>} */
    const outputs = new Map()
    const bridge = /** @type {any} */ (globalThis)[Symbol.for("ceconv.hooks.1")]?.instances.get(client)
    for (const inline of found) {
      const permitted = rulesets.every((rules) => mayRun(inline, rules, settings)) && (await bridge?.permits?.(session, inline.command)) !== false
      outputs.set(inline.text, permitted ? await outputOf(inline.command, directory, settings.shell) : undefined)
    }
    return withOutputs(text, outputs)
  }

  const prompts = [...(values.commands ?? []), ...(values.skills ?? [])]
  const files = prompts.flatMap((name) => [commandFile(name), path.join(root, "skills", name.replaceAll(":", "--"), "SKILL.md")])

  return {
    /** @param {Config} config */
    config: async (config) => {
      settings = config
      for (const name of values.agents ?? []) {
        const agent = config.agent?.[name]
        if (agent?.prompt) agent.prompt = paths(agent.prompt)
      }
      for (const { kind, host } of values.names ?? []) {
        const command = kind === "skill" ? config.command?.[host] : undefined
        if (!command?.template || !isOurs(host, command.template)) continue
        // With no placeholder of its own to fill, OpenCode would append the arguments.
        command.template = `${hide(command.template.replace(/\s\$9999\s*$/, ""))}\n$999999`
        hidden.set(host, values.unfilled?.[host] ?? [])
      }
      // Files are attached before any other hook sees the text.
      for (const name of values.commands ?? []) {
        const command = config.command?.[name]
        if (command) command.template = paths(command.template)
      }
      for (const name of values.servers ?? []) {
        const server = config.mcp?.[name]
        if (server) checkSecrets(name, server)
        if (server?.url) server.url = variables(server.url)
        if (server?.command) server.command = server.command.map(variables)
        for (const table of [server?.environment ?? {}, server?.headers ?? {}]) {
          for (const key of Object.keys(table)) table[key] = variables(table[key])
        }
      }
      const filled = (/** @type {Record<string, string>} */ table = {}) => Object.fromEntries(Object.entries(table).map(([key, value]) => [key, variables(value)]))
      for (const [name, server] of Object.entries(values.languageServers ?? {})) {
        addLanguageServer(config, name, { ...server, command: server.command?.map(variables), env: filled(server.env) })
      }
      await Promise.all(Object.entries(values.helpers ?? {}).map(async ([name, { script, dir, env, trusted }]) => {
        const server = config.mcp?.[name]
        if (!server?.url || server.enabled === false) return
        await headersFrom(script, variables(dir), { ...filled(env), CLAUDE_CODE_MCP_SERVER_URL: server.url }, trusted).then(
          (headers) => (server.headers = { ...server.headers, ...headers }),
          (why) => console.error(`The headersHelper of the server ${name} failed (${why}), so it is connected to without those headers.`))
      }))
      const base = path.relative(worktree, inProject ? project : directory).replaceAll(path.sep, "/")
      for (const rule of values.allow ?? []) allow(config, rule)
      for (const name of values.originals ?? []) { // under a key of its own, so that the user's rules keep their order
        config.permission = typeof config.permission === "string" ? { "*": config.permission } : (config.permission ?? {})
        setLast(config.permission, "skill*", name, "deny")
      }
      for (const grant of values.grants ?? []) applyGrant(config, grant, base)
      for (const limit of values.limits ?? []) delete config.agent?.[limit.agent]?.permission?.["edit*"]
      if (values.readable) openFiles(config)
    },

    /** @type {(input: {command: string, sessionID: string, arguments: string},
     *   output: {parts: Part[]}) => Promise<void>} */
    "command.execute.before": async (input, output) => {
      if (!prompts.includes(input.command) && !hidden.has(input.command)) return
      invoked.set(input.sessionID, input)
      const part = output.parts.find((part) => part.prompt ?? part.text)
      if (part?.prompt) part.prompt = finishCommand(part.prompt, input)
      if (!part?.text) return
      const known = mentions(part.text)
      part.text = finishCommand(part.text, input)
      for (const added of hidden.has(input.command) ? mentions(part.text).filter((name) => !known.includes(name)).flatMap(attachment) : []) {
        if (!output.parts.some((other) => (added.url ? other.url === added.url : other.name === added.name))) output.parts.push(added)
      }
    },

    /** The first hook that knows the agent.
     * @type {(input: {sessionID: string}, output: {message: {agent: string, tools?: object}, parts: Part[]}) => Promise<void>} */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      agents.set(sessionID, message.agent)
      const without = limitOf(sessionID)?.without
      if (without) message.tools = { ...message.tools, [without]: false }
      const from = invoked.get(sessionID)
      if (!from) return
      invoked.delete(sessionID)
      for (const part of parts) {
        if (part.text && !part.synthetic) part.text = await expand(part.text, from.command, sessionID, from.arguments)
        if (part.prompt) part.prompt = await expand(part.prompt, from.command, sessionID, from.arguments, part.agent)
      }
    },

    /** @type {(input: {tool: string, sessionID: string}, output: {args?: Record<string, string>}) => Promise<void>} */
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      // A hook's output, or a file of the plugin, may have told the model Claude Code's name.
      const [kind, key] = tool === "skill" ? ["skill", "name"] : tool === "task" ? ["agent", "subagent_type"] : []
      const name = key && values.names?.find((name) => name.kind === kind && name.claude === args?.[key])
      if (name && args && name.claude.includes(":") && !settings.agent?.[name.claude]) args[key] = name.host
      const limit = limitOf(sessionID)
      const what = limit && oversteps(limit, tool, args?.patchText ?? "", Object.keys(settings.mcp ?? {}))
      if (what) throw new Error(`The agent ${limit.agent} has a rule which prevents it from ${what}. Do what you can without it, and report the rest.`)
    },

    /** @type {(input: {tool: string, sessionID: string, args?: {name?: string, filePath?: string}},
     *   output: {output: string}) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      const ours = tool === "skill" ? prompts.includes(args?.name ?? "")
        : tool === "read" && files.includes(path.resolve(directory, args?.filePath ?? ""))
      if (ours) output.output = finish(output.output, sessionID)
      if (ours && tool === "skill") output.output = await expand(output.output, args?.name ?? "", sessionID)
    },
  }
}
