// Written by ceconv, and the same for every plugin. It gives a session of Pi the agents,
// commands, servers and hooks of all converted plugins.
import { Agents } from "./agents.mjs"
import { Hooks } from "./hooks.mjs"
import { Prompts } from "./prompts.mjs"
import { offerQuestions } from "./questions.mjs"
import { startServers } from "./servers.mjs"
import { Session } from "./session.mjs"
import { lendVariables } from "./shell.mjs"

/**
 * @import { Json } from "../../internal/glue/shared.mjs"
 * @import { Copy } from "./loader.js"
 */

/** @type {(pi: Json, copies: Copy[], event: Json, ctx: Json) => Promise<void>} */
export const serve = async (pi, copies, event, ctx) => {
  const session = new Session(pi, ctx, copies)
  const agents = new Agents(session)
  const hooks = new Hooks(session, agents)
  const prompts = new Prompts(session, hooks, agents)
  prompts.listen() // first, so that hooks see a skill's text as the model will
  if (process.env.CECONV_INSPECT) { // ceconv doctor asks what there is, and wants nothing to run
    const names = { agent: [...agents.all.keys()], server: [...session.all((p) => p.servers).keys()] }
    return session.tell(JSON.stringify({ ceconv: names, plugins: copies.map((copy) => copy.dir) }), "info")
  }
  hooks.listen()
  lendVariables(session)
  agents.listen()
  offerQuestions(session)
  await startServers(session)
  await hooks.start(event.reason)
}
