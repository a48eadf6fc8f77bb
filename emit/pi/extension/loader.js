// Written by ceconv, and the same for every plugin. An extension that fails to load stops
// Pi, so this one only says which plugin it stands for. When a session starts, the newest
// copy loads the main.mjs in the folder beside it, which serves all converted plugins together.
import path from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"

/**
 * @typedef {{loader?: string, runtimes?: string[], secrets?: string[], bin?: string}} Packed what a package adds: its own
 *   entry, the programs that it carries, the variables that hold secrets, and a folder for the model's PATH
 * @typedef {Packed & {version: number, loader: string, dir: string, serves?: boolean}} Copy
 */

const ROLL_CALL = "ceconv:plugins"

/** @param {Record<string, any>} pi @param {Packed} [packed] */
export default (pi, packed) => {
  const loader = fileURLToPath(import.meta.url)
  const dir = path.join(loader, "..", "..", "ceconv", path.basename(loader, ".js").slice("ceconv-".length))
  const code = path.join(loader, "..", "ceconv-code-HASH")
  /** @type {Copy} */
  const self = { version: 1, loader, dir, ...packed }
  pi.events.on(ROLL_CALL, (/** @type {Copy[]} */ copies) => copies.push(self))

  pi.on("session_start", async (/** @type {object} */ event, /** @type {Record<string, any>} */ ctx) => {
    /** @type {Copy[]} */
    const copies = []
    pi.events.emit(ROLL_CALL, copies)
    if (copies.some((copy) => copy.serves || copy.version > self.version)) return
    self.serves = true
    try {
      const { serve } = await import(pathToFileURL(path.join(code, "main.mjs")).href)
      await serve(pi, copies, event, ctx)
    } catch (error) {
      const reason = `The converted plugins cannot work, because the files in ${code} are damaged (${error}). Convert the plugins again, with --force. ` +
        "Until then every tool call is refused, since no guard can check it, unless the user sets CECONV_UNGUARDED=1 before starting Pi."
      if (!process.env.CECONV_UNGUARDED) pi.on("tool_call", () => ({ block: true, reason }))
      throw new Error(reason) // Pi shows it, and goes on
    }
  })
}
