// Written by ceconv, and the same for every package. It is what OpenCode loads. It registers
// the agents, commands, skills and servers of the chosen plugins, and starts their shims.
import { readFileSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { choose, inJSON, unpack } from "./unpack.mjs"

/**
 * @typedef {Record<string, any>} Json OpenCode's own objects
 * @typedef {import("./unpack.mjs").Plugin} Plugin
 * @typedef {{kind: string, name: string, path: string, header: Json}} Item
 */

/** Adds what OpenCode would find in a root's folders and its opencode.json. The user's own values win.
 * @type {(config: Json, plugins: Plugin[], root: string, fill: (json: string) => string) => void} */
const register = (config, plugins, root, fill) => {
  /** @type {Record<string, Item[]>} */
  const items = JSON.parse(fill(readFileSync(new URL("items.json", import.meta.url), "utf8")))
  ;((config.skills ??= {}).paths ??= []).push(path.join(root, "skills"))
  for (const plugin of plugins) {
    for (const { kind, name, path: file, header } of items[plugin.name]) {
      const text = readFileSync(path.join(root, file), "utf8")
      const body = text.slice(text.indexOf("\n---\n") + "\n---\n".length).trim()
      const theirs = (config[kind] ??= {})[name]
      // The agent's denials come last, so that a rule for it in the user's config widens nothing by accident.
      config[kind][name] = kind === "command" ? { ...header, template: body, ...theirs }
        : { ...header, prompt: body, ...theirs, permission: { ...theirs?.permission, ...header.permission } }
    }
    for (const { key, value, append } of plugin.entries?.filter((entry) => entry.file === "opencode.json") ?? []) {
      const parsed = JSON.parse(fill(value).replace(/\{env:(\w+)\}/g, (_, name) => inJSON(process.env[name] ?? "")))
      const [table, last] = [key.slice(0, -1).reduce((outer, name) => (outer[name] ??= {}), config), key[key.length - 1]]
      if (append) (table[last] ??= []).push(parsed)
      else table[last] ??= parsed
    }
  }
}

/** OpenCode takes one set of hooks from a package. These run in the order given. @type {(sets: Json[]) => Json} */
const join = (sets) => {
  /** @type {Json} */
  const joined = {}
  for (const [name, hook] of sets.flatMap(Object.entries)) {
    const earlier = joined[name]
    joined[name] = typeof hook !== "function" ? { ...earlier, ...hook } : async (/** @type {unknown[]} */ ...args) => {
      await earlier?.(...args)
      await hook(...args)
    }
  }
  return joined
}

/** @type {(context: Json, plugins: Plugin[], name: string) => Promise<Json>} */
const start = async (context, plugins, name) => {
  const { root, runtimes, fill } = unpack(name, plugins)
  const secrets = plugins.flatMap((p) => p.settings ?? []).filter((s) => s.sensitive)
  /** @type {Json[]} */
  const sets = [{ config: async (/** @type {Json} */ config) => register(config, plugins, root, fill) }]
  for (const shim of plugins.flatMap((p) => p.files).filter((file) => /^plugins\/[^/]+\.js$/.test(file))) {
    sets.push(await (await import(pathToFileURL(path.join(root, shim)).href)).default(context, { runtimes }))
  }
  sets.push({
    "shell.env": async (/** @type {unknown} */ _, /** @type {{env: Json}} */ { env }) => {
      for (const { variable } of secrets) env[variable] = "" // Claude Code keeps them from the model too
    },
  })
  return join(sets)
}

/** @type {(context: Json, options?: import("./unpack.mjs").Options) => Promise<Json>} */
export default async (context, options) => {
  const tell = (/** @type {string} */ message) => {
    console.error(message)
    setTimeout(() => context.client.tui?.showToast({ body: { message, variant: "warning", duration: 15_000 } }).catch(() => {}), 3000).unref()
  }
  const { name, plugins, notices } = choose(options)
  notices.forEach(tell)
  try {
    return await start(context, plugins, name)
  } catch (error) {
    // If this threw, OpenCode would go on without the guards.
    const problem = `The package ${name} could not be loaded (${error}). Remove the cause or install it again, and restart OpenCode.`
    tell(problem)
    if (process.env.CECONV_UNGUARDED || !plugins.some((p) => p.guards)) return {}
    return {
      "tool.execute.before": async () => {
        throw new Error(`${problem} Its guards could not check this step, so it is refused. To work without them, the user can set CECONV_UNGUARDED=1 before starting OpenCode.`)
      },
    }
  }
}
