// Written by ceconv, and the same for every plugin. It fills in what is known only
// when OpenCode runs, in the items that ../ceconv/<plugin>/values.json lists.
import { mkdirSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"

/**
 * @typedef {{permission: string, pattern: string}} Rule
 * @typedef {{agent: string, allow: Rule[], deny?: Rule[]}} Grant
 * @typedef {{version: number, agents?: string[], commands?: string[], skills?: string[],
 *   servers?: string[], grants?: Grant[], readable?: boolean}} Values
 * @typedef {Record<string, string | Record<string, string>>} Permissions
 * @typedef {{command?: string[], url?: string, environment?: Record<string, string>,
 *   headers?: Record<string, string>}} Server
 * @typedef {{agent?: Record<string, {prompt?: string, permission?: Permissions}>,
 *   command?: Record<string, {template: string}>, mcp?: Record<string, Server>,
 *   permission?: Permissions | string}} Config
 */

const self = fileURLToPath(import.meta.url)
const root = path.dirname(path.dirname(self))
const stem = path.basename(self).slice("ceconv-".length, -".values.js".length)
const own = path.join(root, "ceconv", stem)
const data = path.join(process.env.XDG_DATA_HOME || path.join(homedir(), ".local", "share"), "ceconv")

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

/** @type {(config: Config, grant: Grant) => void} */
const applyGrant = (config, grant) => {
  const permissions = config.agent?.[grant.agent]?.permission
  if (!permissions) return
  for (const { permission, pattern } of grant.allow) {
    for (const [p, action] of within(pattern, userRules(config, permission))) setLast(permissions, permission, p, action)
    // A grant of all of a server's tools would hide the user's rules for single ones.
    for (const key of Object.keys(typeof config.permission === "object" ? config.permission : {})) {
      if (key === permission || !covers(permission, key)) continue
      for (const [p, action] of within("*", userRules(config, key))) setLast(permissions, key, p, action)
    }
  }
  for (const { permission, pattern } of grant.deny ?? []) setLast(permissions, permission, pattern, "deny")
}

/** Opens the plugin's own folder, ahead of the user's rules so that those win. @type {(config: Config) => void} */
const openFiles = (config) => {
  const all = (config.permission ??= {})
  if (typeof all === "string" || typeof all.external_directory === "string") return
  const rules = { [path.join(own, "*")]: "allow", ...all.external_directory }
  config.permission = "external_directory" in all ? { ...all, external_directory: rules } : { external_directory: rules, ...all }
}

/** @param {{directory: string, worktree: string}} context */
export default async ({ directory, worktree }) => {
  /** @type {Values} */
  const values = JSON.parse(readFileSync(path.join(own, "values.json"), "utf8"))
  const inProject = path.basename(root) === ".opencode" && path.dirname(root) !== homedir()
  const project = inProject ? path.dirname(root) : worktree === path.parse(worktree).root ? directory : worktree

  /** @type {(text: string) => string} */
  const paths = (text) =>
    text.replace(/\$\{(CECONV_ROOT|CECONV_DATA|CLAUDE_PROJECT_DIR)\}/g, (_, name) => {
      if (name === "CECONV_DATA") mkdirSync(path.join(data, "data", stem), { recursive: true })
      return name === "CECONV_ROOT" ? root : name === "CECONV_DATA" ? data : project
    })

  /** @type {(text: string) => string} */
  const variables = (text) =>
    paths(text).replace(/\$\{(\w+):-([^}]*)\}/g, (_, name, fallback) => process.env[name] || fallback)

  /** The last step, after OpenCode has acted on the text: U+2060 kept it from doing so, and U+2063
   * marks an argument counted from 0. @type {(text: string, session: string, args?: string) => string} */
  const finish = (text, session, args = "") => {
    const words = (args.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/s, "$2"))
    return paths(text)
      .replaceAll("${CLAUDE_SESSION_ID}", session)
      .replace(/\$\u2063(\d)/g, (_, n) => words[Number(n)] ?? `$${n}`)
      .replace(/(?<=[$!])\u2060|\u2060(?=\d)/g, "")
  }

  const prompts = [...(values.commands ?? []), ...(values.skills ?? [])]
  const files = prompts.map((name) => name.replaceAll(":", "--")).flatMap((name) =>
    [path.join(root, "commands", `${name}.md`), path.join(root, "skills", name, "SKILL.md")])

  return {
    /** @param {Config} config */
    config: async (config) => {
      for (const name of values.agents ?? []) {
        const agent = config.agent?.[name]
        if (agent?.prompt) agent.prompt = paths(agent.prompt)
      }
      // Inline commands run before any other hook sees the text.
      for (const name of values.commands ?? []) {
        const command = config.command?.[name]
        if (command) command.template = paths(command.template)
      }
      for (const name of values.servers ?? []) {
        const server = config.mcp?.[name]
        if (server?.url) server.url = variables(server.url)
        if (server?.command) server.command = server.command.map(variables)
        for (const table of [server?.environment ?? {}, server?.headers ?? {}]) {
          for (const key of Object.keys(table)) table[key] = variables(table[key])
        }
      }
      for (const grant of values.grants ?? []) applyGrant(config, grant)
      if (values.readable) openFiles(config)
    },

    /** @type {(input: {command: string, sessionID: string, arguments: string},
     *   output: {parts: {text?: string, prompt?: string}[]}) => Promise<void>} */
    "command.execute.before": async (input, output) => {
      if (!prompts.includes(input.command)) return
      for (const part of output.parts) {
        if (part.text) part.text = finish(part.text, input.sessionID, input.arguments)
        if (part.prompt) part.prompt = finish(part.prompt, input.sessionID, input.arguments)
      }
    },

    /** @type {(input: {tool: string, sessionID: string, args?: {name?: string, filePath?: string}},
     *   output: {output: string}) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      const ours = tool === "skill" ? prompts.includes(args?.name ?? "")
        : tool === "read" && files.includes(path.resolve(directory, args?.filePath ?? ""))
      if (ours) output.output = finish(output.output, sessionID)
    },
  }
}
