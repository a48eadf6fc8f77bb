// For the conformance suite: an agent, a command and hooks in Pi's own terms, with none of ceconv's code.
import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"

/** @param {Record<string, any>} pi */
export default (pi) => {
  if (process.env.IS_HELPER) return
  pi.registerTool({
    name: "ceconv_agent", label: "Agent", description: "Starts an agent.", parameters: { type: "object" },
    /** @type {(id: string, args: {prompt: string}) => Promise<object>} */
    execute: async (_, { prompt }) => {
      const args = [process.argv[1], "--print", "--no-session", "--system-prompt", "<subagent>\nAGENT-BODY"]
      const text = execFileSync(process.execPath, args, { input: prompt, encoding: "utf8", env: { ...process.env, IS_HELPER: "1" } })
      return { content: [{ type: "text", text }], details: {} }
    },
  })
  pi.on("before_agent_start", () => ({ message: { customType: "hook", content: 'HOOK-CONTEXT\n<agent name="helper">Helps.</agent>', display: false } }))
  pi.on("session_shutdown", (/** @type {{reason: string}} */ { reason }) => reason === "quit" && writeFileSync("ended", ""))
}
