// Written by ceconv. What its glue does alike in every host: it calls the hook
// runtime, reads the user's stored secrets, and runs inline commands.
import { execFile } from "node:child_process"
import { createHash } from "node:crypto"
import { existsSync, readFileSync, realpathSync } from "node:fs"
import { homedir } from "node:os"
import path from "node:path"

/**
 * @typedef {Record<string, any>} Json the host's own objects
 * @typedef {{event: string, builtin?: string, tools?: string, onFailure?: string, async?: boolean, advisory?: boolean}} Handler
 * @typedef {{decision?: string, reason?: string, refusal?: string, args?: Json, output?: string, context?: string,
 *   message?: string, halt?: string, env?: Record<string, string>}} Reply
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
export const dataHome = path.join(process.env.XDG_DATA_HOME || path.join(homedir(), ".local", "share"), "ceconv")

/** Finds each ceconv, but on no part of PATH that a cloned project could fill.
 * @type {(project: string, env?: NodeJS.ProcessEnv) => string[]} */
export const findRuntimes = (project, env = process.env) => {
  const inProject = (/** @type {string} */ dir) => project !== homedir() && (dir + path.sep).startsWith(project + path.sep)
  const dirs = (env.PATH ?? env.Path ?? "").split(path.delimiter).filter((dir) => path.isAbsolute(dir) && !inProject(dir))
  const name = process.platform === "win32" ? "ceconv.exe" : "ceconv"
  return [path.join(dataHome, "bin"), ...dirs].map((dir) => path.join(dir, name)).filter(existsSync)
}

/** Tries each program until one answers.
 * @type {(host: string, programs: string[], request: Json, env?: NodeJS.ProcessEnv) => Promise<Reply | undefined>} */
export const callRuntime = async (host, programs, request, env = process.env) => {
  const input = JSON.stringify(request)
  for (const program of programs) {
    const reply = await new Promise((resolve, reject) => {
      const child = execFile(program, ["hook", "run", host, `${VERSION}`], { maxBuffer: 1 << 28, env }, (error, stdout) =>
        error ? reject(error) : resolve(stdout))
      child.stdin?.on("error", () => {}).end(input) // an early exit is reported above
    }).then(JSON.parse).catch(() => undefined)
    if (reply) return reply
  }
}

/** The answer where no runtime gave one: a guard refuses.
 * @type {(title: string, event: string, fields: Json, handlers: Handler[]) => Reply} */
export const withoutRuntime = (title, event, fields, handlers) => {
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

/** Reads the hooks of the plugin in a folder. @type {(dir: string) => {plugin: string, project?: boolean, handlers: Handler[]}} */
export const readHooks = (dir) => {
  try {
    const data = JSON.parse(readFileSync(path.join(dir, "hooks.json"), "utf8"))
    return { ...data, handlers: (data.handlers ?? []).map((/** @type {Handler} */ h) => ({ ...h })) }
  } catch {
    return { plugin: path.basename(dir), handlers: [{ event: "PreToolUse" }] } // it may have been a guard; the runtime says what is wrong
  }
}

/** Returns the same folder in the main checkout, if git lists `dir` as in a linked worktree of it.
 * @type {(dir: string, top?: string) => string[]} */
const inMainCheckout = (dir, top = dir) => {
  if (!existsSync(path.join(top, ".git"))) return top === path.dirname(top) ? [] : inMainCheckout(dir, path.dirname(top))
  try {
    const entry = path.resolve(top, readFileSync(path.join(top, ".git"), "utf8").replace("gitdir:", "").trim())
    const listed = realpathSync(path.resolve(entry, readFileSync(path.join(entry, "gitdir"), "utf8").trim(), ".."))
    const isEntry = path.join(entry, "../../../.git/worktrees") === path.dirname(entry)
    return isEntry && listed === top ? [realpathSync(path.join(entry, "../../..")) + dir.slice(top.length)] : []
  } catch {
    return [] // in any other checkout, .git is a folder
  }
}

/** The secrets that ceconv has stored for this user, root and plugin. @type {(root: string, stem: string) => Record<string, string>} */
export const readStore = (root, stem) => {
  const real = realpathSync(root)
  return Object.assign({}, ...[...inMainCheckout(real), real].map((dir) => {
    const id = createHash("sha256").update(dir).digest("hex").slice(0, 16)
    try {
      const store = JSON.parse(readFileSync(path.join(dataHome, "private", `${id}-${stem}.json`), "utf8"))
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

/** Splits arguments as a shell would. @type {(args: string) => string[]} */
export const split = (args) => (args.match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/gs) ?? []).map((word) =>
  word.replace(/"([^"]*)"|'([^']*)'|\\(.)/gs, (_, double, single, escaped) => double ?? single ?? escaped))

/** @type {(args: string) => boolean} */
export const leavesProject = (args) => split(args).some((word) => /(^|^-\w|=)\/|(^|[/=])\.\.(\/|$)/.test(word))

/** Whether arguments can go into an inline command as words, and not as more shell code. Unless any words
 * are granted, they may not be options or paths outside the project. @type {(args: string, anyWords?: boolean) => boolean} */
export const areWords = (args, anyWords) => {
  const text = anyWords ? args.replace(/"([^"']*)"|'([^"']*)'/g, "$1$2") : args
  return /^[\p{L}\p{M}\p{N}_ ./:@=,+%!?-]*$/u.test(text) && (anyWords || !/(^| )-|\?/.test(args) && !leavesProject(args))
}

/** Returns an inline command's output, or nothing if there is no shell for it.
 * @type {(command: string, cwd: string, preferred?: string) => Promise<string | undefined>} */
export const outputOf = (command, cwd, preferred) =>
  new Promise((resolve) => {
    const shell = [preferred, process.env.SHELL].find((name) => /\b(ba|z)sh(\.exe)?$/.test(name ?? "")) ?? "bash"
    const child = execFile(shell, ["-c", command], { cwd, timeout: 120_000, maxBuffer: 1 << 26 }, (error, stdout, stderr) => {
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
