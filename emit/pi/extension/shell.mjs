// Written by ceconv. It gives the model's shell the variables of hooks and set-ups. Pi's shell gets
// the environment of Pi's own process, where an app's API key would replace the user's in requests
// to the model. So they are there only from when a command is approved until it has started.

/** @import { Json } from "../../internal/glue/shared.mjs" */

/** Sets variables, and returns how to put back what was there. @type {(vars: Record<string, string>) => () => void} */
export const setEnv = (vars) => {
  const before = Object.keys(vars).map((name) => /** @type {const} */ ([name, process.env[name]]))
  Object.assign(process.env, vars)
  return () => {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
  }
}

/** @type {(session: import("./session.mjs").Session) => void} */
export const lendVariables = (session) => {
  /** The calls that are about to start a shell. @type {Set<string>} */
  const starting = new Set()
  /** @type {(() => void) | undefined} */
  let restore
  const takeBack = () => {
    starting.clear()
    restore?.()
    restore = undefined
  }
  const { pi } = session
  pi.on("tool_call", (/** @type {Json} */ { toolName, toolCallId }) => {
    if (toolName !== "bash" && toolName !== "powershell") return
    starting.add(toolCallId)
    restore ??= setEnv(session.shell)
  })
  for (const type of ["tool_execution_update", "tool_execution_end"]) {
    pi.on(type, (/** @type {Json} */ { toolCallId }) => void (starting.delete(toolCallId) && starting.size === 0 && takeBack()))
  }
  for (const type of ["turn_end", "session_shutdown"]) pi.on(type, takeBack)
}
