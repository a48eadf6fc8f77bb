// Written by ceconv. It registers the plugins' MCP servers, so the user's mcp.json stays as it is.
import { headersFrom, lacksSecret, readStore, serversOffIn, valueOf } from "../../internal/glue/shared.mjs"

/**
 * @import { Json } from "../../internal/glue/shared.mjs"
 * @import { Plugin, Server, Session, Value } from "./session.mjs"
 */

/** Pi would expand a dollar sign, and run a value that starts with "!" as a command.
 * @type {(values: Record<string, string>) => Record<string, string>} */
const inert = (values) => Object.fromEntries(Object.entries(values).map(([key, text]) => [key, text.replace(/\$|^!/g, "$$$&")]))

/** Pi lists only a server whose address is valid. */
const OFF = { url: "https://unset.invalid/", enabled: false }

/** @type {(session: Session, server: Server & {plugin: Plugin}) => Promise<Json>} */
const configOf = async (session, { name, plugin, command, env, url, headers, timeout, oauth, helper }) => {
  if (serversOffIn(session.plugins, session.cwd).includes(name)) return OFF
  const stored = plugin.private.length > 0 ? readStore(plugin.root, plugin.stem) : {}
  let missing = ""
  /** @type {(value: Value) => string} */
  const fill = (value) => value.map(({ text, variable, default: otherwise }) => {
    if (!variable) return text
    const found = session.valueOf(plugin, variable) ?? valueOf(stored, variable)
    if (found === undefined && plugin.private.includes(variable)) missing = variable
    return found || otherwise
  }).join("")
  /** @type {(values?: Record<string, Value>) => Record<string, string>} */
  const table = (values = {}) => Object.fromEntries(Object.entries(values).map(([key, value]) => [key, fill(value)]))

  const [program, ...args] = (command ?? []).map(fill)
  /** @type {Json} */
  const config = command ? { command: program, args, env: inert(table(env)) } : { url: fill(url ?? []), headers: inert(table(headers)), oauth }
  const usable = command ? !!program : /^https?:/i.test(config.url) && URL.canParse(config.url)
  if (missing) session.tell(lacksSecret(name, plugin.stem, missing))
  else if (!usable && (command?.[0] ?? url)?.length) session.tell(`The server ${name} is off, because it has no valid address. Set the variables that the plugin ${plugin.stem} uses for it.`)
  if (!usable || missing) return OFF
  if (helper) {
    await headersFrom(helper.script, fill(helper.dir), { ...table(helper.env), CLAUDE_CODE_MCP_SERVER_URL: config.url }, helper.trusted).then(
      (more) => Object.assign(config.headers, inert(more)),
      (why) => session.tell(`The headersHelper of the server ${name} failed (${why}), so it is connected to without those headers.`))
  }
  return { ...config, timeout, exposure: "direct" }
}

/** @type {(session: Session) => Promise<unknown>} */
export const startServers = (session) => Promise.all([...(process.argv.includes("--no-mcp") ? [] : session.all((p) => p.servers).values())].map(async (server) => {
  try {
    session.pi.registerMcpServer(server.name, await configOf(session, server))
  } catch (error) {
    session.tell(`The server ${server.name} of the plugin ${server.plugin.stem} is left out. ${error}`)
  }
}))
