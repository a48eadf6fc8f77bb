// Written by ceconv. It registers the plugins' MCP servers, so the user's mcp.json stays as it is.
import { lacksSecret, readStore, valueOf } from "../../internal/glue/shared.mjs"

/**
 * @import { Json } from "../../internal/glue/shared.mjs"
 * @import { Plugin, Server, Session, Value } from "./session.mjs"
 */

/** Pi would expand a dollar sign, and run a value that starts with "!" as a command. @type {(text: string) => string} */
const inert = (text) => text.replace(/\$|^!/g, "$$$&")

/** @type {(session: Session, server: Server & {plugin: Plugin}) => Json} */
const configOf = (session, { name, plugin, command, env, url, headers, timeout, oauth }) => {
  const stored = plugin.private.length > 0 ? readStore(plugin.root, plugin.stem) : {}
  let missing = ""
  /** @type {(value: Value) => string} */
  const fill = (value) => value.map(({ text, variable, default: otherwise }) => {
    if (!variable) return text
    const found = session.valueOf(plugin, variable) ?? valueOf(stored, variable)
    if (found === undefined && plugin.private.includes(variable)) missing = variable
    return found || otherwise
  }).join("")
  const table = (/** @type {Record<string, Value>} */ values = {}) => Object.fromEntries(Object.entries(values).map(([key, value]) => [key, inert(fill(value))]))

  const [program, ...args] = (command ?? []).map(fill)
  /** @type {Json} */
  const config = command ? { command: program, args, env: table(env) } : { url: fill(url ?? []), headers: table(headers), oauth }
  const usable = command ? !!program : /^https?:/i.test(config.url) && URL.canParse(config.url)
  if (missing) session.tell(lacksSecret(name, plugin.stem, missing))
  else if (!usable && (command?.[0] ?? url)?.length) session.tell(`The server ${name} is off, because it has no valid address. Set the variables that the plugin ${plugin.stem} uses for it.`)
  // Pi lists only a server whose address is valid, even one that is off.
  return usable && !missing ? { ...config, timeout, exposure: "direct" } : { url: "https://unset.invalid/", enabled: false }
}

/** @type {(session: Session) => void} */
export const startServers = (session) => {
  if (process.argv.includes("--no-mcp")) return
  for (const server of session.all((p) => p.servers).values()) {
    try {
      session.pi.registerMcpServer(server.name, configOf(session, server))
    } catch (error) {
      session.tell(`The server ${server.name} of the plugin ${server.plugin.stem} is left out. ${error}`)
    }
  }
}
