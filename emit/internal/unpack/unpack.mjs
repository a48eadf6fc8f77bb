// Written by ceconv, and the same for every package. It copies the chosen plugins into a
// folder in the user's cache, where they are what `ceconv install` would have written.
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { homedir } from "node:os"
import path from "node:path"
import { fileURLToPath } from "node:url"

/**
 * @typedef {{key: string, variable: string, sensitive?: boolean, required?: boolean}} Setting
 * @typedef {{file: string, key: string[], value: string, append?: boolean}} Entry its value is JSON
 * @typedef {{name: string, dir: string, files: string[], fill?: string[], runnable?: string[], entries?: Entry[],
 *   settings?: Setting[], programs?: string, guards?: boolean, runtime?: boolean, callsCeconv?: boolean}} Plugin
 * @typedef {{plugins?: string[] | string, settings?: Record<string, any>}} Options
 */

const ROOT = "CECONV_PLUGIN_FOLDER"
const UNUSED_MS = 30 * 24 * 3600 * 1000

const here = path.dirname(fileURLToPath(import.meta.url))
const platform = `${process.platform.replace("win32", "windows")}-${process.arch.replace("x64", "amd64")}`
const read = (/** @type {string} */ name) => fs.readFileSync(path.join(here, name), "utf8")
const hash = (/** @type {string} */ text) => createHash("sha256").update(text).digest("hex").slice(0, 16)

/** Returns a text as it stands inside a JSON string. @type {(text: string) => string} */
export const inJSON = (text) => JSON.stringify(text).slice(1, -1)

/** Returns the plugins that the options choose, and what to tell the user. A setting in the options
 * goes into its variable, from which hooks and servers get it.
 * @type {(options?: Options) => {name: string, plugins: Plugin[], notices: string[]}} */
export const choose = (options = {}) => {
  /** @type {{name: string, plugins: Plugin[]}} */
  const { name, plugins: all } = JSON.parse(read("index.json"))
  const wanted = [options.plugins ?? all.map((p) => p.name)].flat()
  const notices = wanted.filter((want) => !all.some((p) => p.name === want))
    .map((want) => `The package ${name} has no plugin "${want}". Choose among: ${all.map((p) => p.name).join(", ")}.`)
  const plugins = all.filter((p) => wanted.includes(p.name))
  for (const plugin of plugins) {
    const given = options.settings?.[plugin.name]
    for (const { key, variable, required } of plugin.settings ?? []) {
      if (given?.[key] !== undefined) process.env[variable] = `${given[key]}`
      if (required && !process.env[variable]) notices.push(`The plugin ${plugin.name} needs the setting ${key}. Set the variable ${variable}.`)
    }
  }
  for (const [owner, given] of Object.entries(options.settings ?? {})) {
    const known = all.find((p) => p.name === owner)?.settings ?? []
    if (typeof given !== "object" || Object.keys(given ?? {}).some((key) => !known.some((s) => s.key === key))) {
      notices.push(`The package ${name} does not know a setting under "${owner}". Write them as "settings": {"PLUGIN": {"KEY": "VALUE"}}.`)
    }
  }
  return { name, plugins, notices }
}

/** Makes the root, unless it is there. `runtimes` holds the programs that it has for this platform.
 * @type {(name: string, plugins: Plugin[]) => {root: string, runtimes: string[], fill: (json: string) => string}} */
export const unpack = (name, plugins) => {
  // Secrets stay in the environment, and are never written.
  const values = Object.fromEntries(plugins.flatMap((p) => p.settings ?? []).filter((s) => !s.sensitive).map((s) => [s.variable, process.env[s.variable] ?? ""]))
  const cache = path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "ceconv", "packages", `${path.basename(here)}-${name}`)
  const root = path.join(cache, hash(JSON.stringify([read("record.json"), cache, platform, plugins.map((p) => p.name), values])))

  /** @type {(text: string, escape: (value: string) => string) => string} */
  const fill = (text, escape) => text
    .replaceAll(ROOT, () => escape(root.replaceAll(path.sep, "/")))
    .replace(/\$\{(CECONV_OPTION_\w+)(?::-([^}]*))?\}/g, (all, variable, fallback = "") => (variable in values ? escape(values[variable]) || fallback : all))

  const runtime = path.join("runtime", platform)
  const programs = plugins.some((p) => p.runtime) && fs.existsSync(path.join(here, runtime)) ? fs.readdirSync(path.join(here, runtime)) : []
  if (!fs.existsSync(root)) {
    fs.mkdirSync(cache, { recursive: true, mode: 0o700 })
    const draft = fs.mkdtempSync(path.join(cache, "draft-"))
    try {
      for (const p of plugins) {
        for (const file of p.files.filter((file) => !fs.existsSync(path.join(draft, file)))) { // plugins may share a file
          const filler = p.fill?.includes(file) ? (/** @type {string} */ text) => fill(text, file.endsWith(".json") ? inJSON : String) : undefined
          copy(path.join(here, p.dir, file), path.join(draft, file), p.runnable?.includes(file), filler)
        }
      }
      for (const program of programs) copy(path.join(here, runtime, program), path.join(draft, runtime, program), true)
      fs.renameSync(draft, root)
    } catch (error) {
      fs.rmSync(draft, { recursive: true, force: true })
      if (!fs.existsSync(root)) throw error // or else another start was quicker
    }
  }
  sweep(cache, root)
  // The model's commands inherit this. As in Claude Code, a program of the user's comes first.
  const folders = plugins.flatMap((p) => [p.programs, p.callsCeconv && programs.length > 0 && runtime]).flatMap((dir) => (dir ? [path.join(root, dir)] : []))
  const known = (process.env.PATH ?? "").split(path.delimiter)
  if (folders.length > 0) process.env.PATH = [...known, ...new Set(folders.filter((dir) => !known.includes(dir)))].join(path.delimiter)
  return { root, runtimes: programs.map((program) => path.join(root, runtime, program)), fill: (json) => fill(json, inJSON) }
}

/** @type {(from: string, to: string, runnable?: boolean, fill?: (text: string) => string) => void} */
const copy = (from, to, runnable, fill) => {
  const stored = fs.existsSync(from) ? from : `${from}.packed`
  fs.mkdirSync(path.dirname(to), { recursive: true })
  if (fill) fs.writeFileSync(to, fill(fs.readFileSync(stored, "utf8")))
  else fs.copyFileSync(stored, to, fs.constants.COPYFILE_FICLONE)
  if (runnable) fs.chmodSync(to, 0o755)
}

/** Removes the roots of other versions and choices, once they have long been unused. @type {(cache: string, root: string) => void} */
const sweep = (cache, root) => {
  try {
    fs.utimesSync(root, new Date(), new Date())
    for (const other of fs.readdirSync(cache).map((name) => path.join(cache, name))) {
      if (Date.now() - fs.statSync(other).mtimeMs > UNUSED_MS) fs.rmSync(other, { recursive: true })
    }
  } catch {
    // The next start tries again.
  }
}
