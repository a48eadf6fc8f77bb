// Stands in for Pi: loads the extensions in ./.pi, starts a session, and plays the events on stdin.
// It prints, for each, what the handlers returned, the event as they left it, and what they did.
import { EventEmitter } from "node:events"
import { readdirSync, readFileSync } from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"

const [handlers, commands, did] = [{}, {}, []]
let running = false
const fire = async (event) => {
  let result
  if (event.type === "agent_start") running = true
  for (const handler of [...(handlers[event.type] ?? [])]) result = (await handler(event, ctx)) ?? result
  return result
}
const ctx = {
  cwd: process.cwd(), mode: "tui", hasUI: true, isIdle: () => !running,
  sessionManager: { getSessionId: () => "s1", getBranch: () => [] },
  ui: { addAutocompleteProvider: () => {}, notify: (told) => did.push({ told }), confirm: async (_, asked) => (did.push({ asked }), false) },
}
const pi = {
  events: new EventEmitter(),
  on: (type, handler) => (handlers[type] ??= []).push(handler),
  registerCommand: (name, { handler }) => (commands[name] = handler),
  getCommands: () => [{ name: "taken", source: "extension" }],
  setActiveTools: (active) => did.push({ active }),
  registerTool: ({ name, parameters }) => did.push({ tool: name, parameters }),
  registerMcpServer: (server, config) => did.push({ server, config }),
  sendUserMessage: (sent) => did.push({ sent }),
  getActiveTools: () => ["read", "bash"],
  getSettings: () => ({}),
}
for (const file of readdirSync(".pi/extensions").filter((name) => name.endsWith(".js"))) {
  (await import(pathToFileURL(path.resolve(".pi/extensions", file)))).default(pi)
}
const results = []
for (const event of JSON.parse(readFileSync(0, "utf8"))) {
  const result = await (event.command ? commands[event.command](event.args, ctx) : fire(event))
  results.push({ result, event, did: did.splice(0), env: process.env.FROM_HOOK })
}
console.log(JSON.stringify(results))
process.exit()
