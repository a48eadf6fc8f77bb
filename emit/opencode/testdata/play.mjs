// Stands in for OpenCode. It loads the plugins of the project that it is started in, calls
// their hooks as stdin lists them, and prints what became of each call.
import { readdirSync, readFileSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"

/** @type {{hook: string, input: object, output?: object}[]} */
const calls = JSON.parse(readFileSync(0, "utf8"))

/** @type {string[]} */
let sent = []

const allow = { permission: "*", pattern: "*", action: "allow" }
const agents = [
  { name: "build", permission: [allow] },
  { name: "asks", permission: [allow, { permission: "bash", pattern: "echo B", action: "ask" }] },
]

/** A client on which any method can be called. It notes the call, and finds nothing but the agents.
 * @type {(name: string) => any} */
const client = (name) =>
  new Proxy(() => {}, {
    get: (_, key) => (typeof key === "symbol" || key === "then" ? undefined : client(`${name}.${key}`)),
    apply: async (_, __, args) => (sent.push(`${name} ${JSON.stringify(args)}`), name === "client.app.agents" ? { data: agents } : {}),
  })

const directory = process.cwd()
const folder = path.join(directory, ".opencode", "plugins")
const context = { client: client("client"), directory, worktree: directory }
const plugins = []
for (const file of readdirSync(folder)) {
  plugins.push(await (await import(pathToFileURL(path.join(folder, file)).href)).default(context))
}

const results = []
for (const { hook, input, output } of calls) {
  let error = ""
  try {
    for (const plugin of plugins) await plugin[hook]?.(input, output)
  } catch (thrown) {
    error = String(thrown)
  }
  results.push({ input, output, error, sent })
  sent = []
}
console.log(JSON.stringify(results))
