// Written by ceconv. What its glue does alike in every host: it calls the hook runtime,
// reads the user's stored secrets, and runs inline commands and headersHelpers.
import * as nodeChild from "node:child_process"
import * as nodeCrypto from "node:crypto"
import * as nodeFs from "node:fs"
import * as nodeOs from "node:os"
import * as nodePath from "node:path"

/**
 * @typedef {Record<string, any>} Json the host's own objects
 * @typedef {{event: string, builtin?: string, prompt?: string, tools?: string, onFailure?: string, async?: boolean, advisory?: boolean}} Handler
 * @typedef {{decision?: string, reason?: string, refusal?: string, args?: Json, output?: string, context?: string,
 *   message?: string, halt?: string, env?: Record<string, string>, questions?: Question[]}} Reply
 * @typedef {{within?: string, serversOff?: string[]}} Switches the servers that are not to start in one project
 * @typedef {{id: string, text: string, model?: string, tools?: boolean, seconds: number}} Question
 * @typedef {{role: string, text?: string, time?: string, call?: string, tool?: string, input?: Json,
 *   failed?: boolean}} Entry a step of the conversation, for the transcript
 */

/** The version of what the glue and the runtime say to each other. */
export const VERSION = 2

/** How long a session is idle before Notification hooks hear of it. */
export const IDLE_MS = 60_000

const MAX_OUTPUT = 30_000 // characters

/** @type {(...texts: (string | undefined)[]) => string} */
export const paragraphs = (...texts) => texts.filter(Boolean).join("\n\n")

/** @type {(parts?: Json[]) => string} */
export const textOf = (parts) => paragraphs(...(parts ?? []).map((part) => part.text))

/** The folder of the runtime, and of plugins' data and secrets. */
export const dataHome = nodePath.join(process.env.XDG_DATA_HOME || nodePath.join(nodeOs.homedir(), ".local", "share"), "ceconv")

/** Finds each ceconv: those that packages carry, then the user's, but on no part of PATH that a cloned project could fill.
 * @type {(plugins: {runtimes?: string[]}[], project: string, env?: NodeJS.ProcessEnv) => string[]} */
export const findRuntimes = (plugins, project, env = process.env) => {
  const inProject = (/** @type {string} */ dir) => project !== nodeOs.homedir() && (dir + nodePath.sep).startsWith(project + nodePath.sep)
  const dirs = (env.PATH ?? env.Path ?? "").split(nodePath.delimiter).filter((dir) => nodePath.isAbsolute(dir) && !inProject(dir))
  const name = process.platform === "win32" ? "ceconv.exe" : "ceconv"
  const installed = [nodePath.join(dataHome, "bin"), ...dirs].map((dir) => nodePath.join(dir, name)).filter(nodeFs.existsSync)
  return [...new Set(plugins.flatMap((p) => p.runtimes ?? [])), ...installed]
}

/** Tries each program until one answers.
 * @type {(host: string, programs: string[], request: Json, env?: NodeJS.ProcessEnv) => Promise<Reply | undefined>} */
export const callRuntime = async (host, programs, request, env = process.env) => {
  const input = JSON.stringify(request)
  for (const program of programs) {
    const reply = await new Promise((resolve, reject) => {
      const child = nodeChild.execFile(program, ["hook", "run", host, `${VERSION}`], { maxBuffer: 1 << 28, env }, (error, stdout) =>
        error ? reject(error) : resolve(stdout))
      child.stdin?.on("error", () => {}).end(input) // an early exit is reported above
    }).then(JSON.parse).catch(() => undefined)
    if (reply) return reply
  }
}

/** The answer where no runtime gave one: a guard refuses.
 * @type {(title: string, event: string, fields: Json, handlers: Handler[]) => Reply} */
const withoutRuntime = (title, event, fields, handlers) => {
  const problem = "The hooks of converted plugins cannot run, because ceconv is not installed or is too old."
  const remedy = "To install it, run `go install ./cmd/ceconv` in a clone of its repository, and have it on PATH."
  const wayOut = `To work without the hooks, the user can set CECONV_UNGUARDED=1 before starting ${title}.`
  const unguarded = process.env.CECONV_UNGUARDED
  if (event === "SessionStart") {
    const text = unguarded ? `${problem} CECONV_UNGUARDED is set, so they guard nothing. ${remedy}`
      : `${problem} Until then, a call that one of them would have checked is refused. ${remedy} ${wayOut}`
    return { message: text, context: `${text} Tell the user.` }
  }
  const closed = handlers.some((h) => h.onFailure === "block" || (event === "PreToolUse" && !h.async && !h.advisory))
  if (!closed || unguarded || fields.stop_hook_active) return {}
  return { decision: "deny", reason: `${problem} This step could not be checked, so it is refused. ${remedy} ${wayOut}` }
}

/** Runs those of the handlers that an event selects. `send` calls the runtime; `judge` asks the model for a prompt or agent
 * hook, and is missing in a session that is itself answering one; `deliver` gets what async handlers say.
 * @type {(host: {title: string, send: (fields: Json) => Promise<Reply | undefined>, judge?: (question: Question) => Promise<string>,
 *   deliver: (reply: Reply) => unknown}, all: Handler[], event: string, fields: Json) => Promise<Reply>} */
export const dispatch = async ({ title, send, judge, deliver }, all, event, fields) => {
  // Only the runtime knows the commands for which that status is no failure.
  const events = event === "PostToolUseFailure" && /^Exit code 1\b/.test(fields.error) ? [event, "PostToolUse"] : [event]
  const handlers = all.filter((h) => events.includes(h.event) && (!h.tools || new RegExp(h.tools).test(fields.tool_name)))
  if (!judge && event !== "PreToolUse") return {} // only guards apply to the answering of a hook
  if (judge && handlers.some((h) => h.prompt)) {
    const questions = (await send({ ...fields, asking: true }))?.questions ?? []
    const answers = await Promise.all(questions.map(async (q) => [q.id, await judge(q).then((text) => ({ text }), (error) => ({ error: `${error.message}` }))]))
    fields = { ...fields, answers: Object.fromEntries(answers) }
  }
  /** @type {Reply} */
  let reply = {}
  if (handlers.some((h) => !h.async) || event === "SessionStart") { // a start also checks the runtime
    reply = (await send(fields)) ?? withoutRuntime(title, event, fields, handlers)
  }
  if (handlers.some((h) => h.async)) {
    const sent = send({ ...fields, async: true }).then((later) => later && deliver(later)).catch(console.error)
    if (event === "SessionEnd") await sent // the runtime then only starts them
  }
  return reply
}

/** Asks the runtime whether set-ups' deny and ask rules, and an agent's limits, let a command's text do something by itself.
 * @type {(send: (fields: Json) => Promise<Reply | undefined>, all: Handler[], tool: string, input: Json, limited?: boolean) => Promise<boolean>} */
export const rulesPermit = async (send, all, tool, input, limited) =>
  !(limited || all.some((h) => h.builtin === "permissions")) || (await send({ tool_name: tool, tool_input: input, rules_only: true }))?.decision === "pass"

/** The servers that the user has switched off for a session in `dir`. @type {(plugins: Switches[], dir: string) => string[]} */
export const serversOffIn = (plugins, dir) => plugins.flatMap(({ within, serversOff }) =>
  (serversOff && (nodeFs.realpathSync(dir) + nodePath.sep).startsWith(within + nodePath.sep) ? serversOff : []))

/** Returns what StopFailure calls the failure of a model's provider. @type {(status: number) => string} */
export const failureOf = (status) =>
  new Map([[400, "invalid_request"], [401, "authentication_failed"], [402, "billing_error"], [403, "authentication_failed"], [429, "rate_limit"]])
    .get(status) ?? (status >= 500 ? "server_error" : "unknown")

/** Reads the hooks of the plugin in a folder. @type {(dir: string) => Switches & {plugin: string, project?: boolean, handlers: Handler[]}} */
export const readHooks = (dir) => {
  try {
    const data = JSON.parse(nodeFs.readFileSync(nodePath.join(dir, "hooks.json"), "utf8"))
    return { ...data, handlers: (data.handlers ?? []).map((/** @type {Handler} */ h) => ({ ...h })) }
  } catch {
    return { plugin: nodePath.basename(dir), handlers: [{ event: "PreToolUse" }] } // it may have been a guard; the runtime says what is wrong
  }
}

/** Returns the same folder in the main checkout, if git lists `dir` as in a linked worktree of it.
 * @type {(dir: string, top?: string) => string[]} */
const inMainCheckout = (dir, top = dir) => {
  if (!nodeFs.existsSync(nodePath.join(top, ".git"))) return top === nodePath.dirname(top) ? [] : inMainCheckout(dir, nodePath.dirname(top))
  try {
    const entry = nodePath.resolve(top, nodeFs.readFileSync(nodePath.join(top, ".git"), "utf8").replace("gitdir:", "").trim())
    const listed = nodeFs.realpathSync(nodePath.resolve(entry, nodeFs.readFileSync(nodePath.join(entry, "gitdir"), "utf8").trim(), ".."))
    const isEntry = nodePath.join(entry, "../../../.git/worktrees") === nodePath.dirname(entry)
    return isEntry && listed === top ? [nodeFs.realpathSync(nodePath.join(entry, "../../..")) + dir.slice(top.length)] : []
  } catch {
    return [] // in any other checkout, .git is a folder
  }
}

/** The secrets that ceconv has stored for this user, root and plugin. @type {(root: string, stem: string) => Record<string, string>} */
export const readStore = (root, stem) => {
  const real = nodeFs.realpathSync(root)
  return Object.assign({}, ...[...inMainCheckout(real), real].map((dir) => {
    const id = nodeCrypto.createHash("sha256").update(dir).digest("hex").slice(0, 16)
    try {
      const store = JSON.parse(nodeFs.readFileSync(nodePath.join(dataHome, "private", `${id}-${stem}.json`), "utf8"))
      return store.version === 1 ? store.values : {}
    } catch {
      return {} // each value is then reported as missing
    }
  }))
}

/** A stored setting comes before the environment, and any other stored value after it.
 * @type {(stored: Record<string, string>, name: string) => string | undefined} */
export const valueOf = (stored, name) =>
  name.startsWith("CLAUDE_PLUGIN_OPTION_") ? (stored[name] ?? process.env[name]) : process.env[name] || stored[name]

/** @type {(server: string, plugin: string, variable: string) => string} */
export const lacksSecret = (server, plugin, variable) =>
  `The server ${server} is off: the plugin ${plugin} needs the value ${variable}, which is not set on this machine. ` +
  "To see how to set it, run: ceconv status (in a project, with -o .)"

/** Splits arguments as Claude Code does: like a shell, but a backslash stays within quotes and before a letter, a digit or "_".
 * @type {(args: string) => string[]} */
export const split = (args) => (args.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/gs) ?? []).map((word) =>
  word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\(\W)/gs, (_, double, single, escaped) => double ?? single ?? escaped))

/** @type {(args: string) => boolean} */
export const leavesProject = (args) => split(args).some((word) => /(^|^-\w|=)\/|(^|[/=])\.\.(\/|$)/.test(word))

/** Whether arguments can go into an inline command as words, and not as more shell code. Unless any words
 * are granted, they may not be options or paths outside the project. @type {(args: string, anyWords?: boolean) => boolean} */
export const areWords = (args, anyWords) => {
  const text = anyWords ? args.replace(/"([^"']*)"|'([^"']*)'/g, "$1$2") : args
  return /^[\p{L}\p{M}\p{N}_ ./:@=,+%!?-]*$/u.test(text) && (anyWords || !/(^| )-|\?/.test(args) && !leavesProject(args))
}

/** Returns an inline command's output, or nothing if there is no shell for it.
 * @type {(command: string, cwd: string, preferred?: string, vars?: Record<string, string>) => Promise<string | undefined>} */
export const outputOf = (command, cwd, preferred, vars) =>
  new Promise((resolve) => {
    const shell = [preferred, process.env.SHELL].find((name) => /\b(ba|z)sh(\.exe)?$/.test(name ?? "")) ?? "bash"
    const child = nodeChild.execFile(shell, ["-c", command], { cwd, env: { ...process.env, ...vars }, timeout: 120_000, maxBuffer: 1 << 26 }, (error, stdout, stderr) => {
      const output = (stdout + stderr).trimEnd().replace(/^\s*\n/, "") || "(Bash completed with no output)"
      const shown = output.length > MAX_OUTPUT ? `${output.slice(0, MAX_OUTPUT)}\n(The rest of the output is left out.)` : output
      resolve(error?.code === "ENOENT" ? undefined : error ? `(\`${command}\` failed: ${error.signal ?? error.code})\n${shown}` : shown)
    })
    child.stdin?.end()
  })

/** Puts outputs in the place of the requests for them, in one pass, so that no output is searched in turn.
 * @type {(text: string, outputs: Map<string, string | undefined>) => string} */
export const withOutputs = (text, outputs) => {
  if (outputs.size === 0) return text
  const requests = new RegExp([...outputs.keys()].map((request) => request.replace(/[^\w\s]/g, "\\$&")).join("|"), "g")
  const left = /\(run `|Run this and use its output here/.test(text.replace(requests, (request) => (outputs.get(request) ? "" : request)))
  const noted = left ? text : text.replace(/^> First run each command .*\r?\n/m, "").trimStart()
  return noted.replace(requests, (request) => outputs.get(request) ?? request)
}

/** Runs a server's headersHelper. @type {(script: string, cwd: string, own: Record<string, string>, trusted?: boolean) => Promise<Record<string, string>>} */
export const headersFrom = (script, cwd, own, trusted) =>
  new Promise((resolve, reject) => {
    const inherited = Object.entries(process.env).filter(([name]) => trusted || !/TOKEN|SECRET|PASSW|KEY|AUTH|CREDENTIAL/i.test(name))
    const env = { ...Object.fromEntries(inherited), ...own }
    nodeChild.execFile("sh", ["-c", script], { cwd, env, timeout: 10_000 }, (error, stdout) => (error ? reject(error.signal ?? error.code) : resolve(stdout))).stdin?.end()
  }).then((text) => {
    try {
      const headers = JSON.parse(text)
      if (!Array.isArray(headers) && Object.values(headers).every((value) => typeof value === "string")) return headers
    } catch {} // its message would show what may be a secret
    throw "it did not print a JSON object of strings"
  })
