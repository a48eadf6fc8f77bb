// Written by ceconv, and the same for every package. It gives Pi one of the package's plugins,
// from a folder in which they all are what `ceconv install` would have written.
import path from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { choose, unpack } from "./unpack.mjs"

/** @typedef {Record<string, any>} Json Pi's own objects */

/** @type {ReturnType<typeof unpack> | undefined} */
let unpacked

/** @type {(pi: Json, entry: string) => Promise<void>} */
export const load = async (pi, entry) => {
  const loader = fileURLToPath(entry)
  const stem = path.basename(loader, ".js")
  const tell = (/** @type {string} */ message) => pi.on("session_start", (/** @type {Json} */ _, /** @type {Json} */ ctx) =>
    ctx.hasUI ? ctx.ui.notify(message, "warning") : console.error(message))
  let guards = true // until the index says otherwise
  try {
    const { name, plugins } = choose()
    const plugin = plugins.find((p) => path.basename(p.dir) === stem)
    if (!plugin) throw new Error("its index lacks this plugin")
    guards = !!plugin.guards
    choose({ plugins: plugin.name }).notices.forEach(tell)
    const { root, runtimes } = (unpacked ??= unpack(name, plugins))
    const extension = plugin.files.find((file) => /^extensions\/[^/]+$/.test(file))
    if (!extension) return // Pi can use nothing of it
    const secrets = plugin.settings?.filter((s) => s.sensitive).map((s) => s.variable)
    const bin = plugin.callsCeconv && runtimes.length > 0 ? path.dirname(runtimes[0]) : undefined
    ;(await import(pathToFileURL(path.join(root, extension)).href)).default(pi, { loader, runtimes, secrets, bin })
    const skillPaths = plugin.files.filter((file) => /^skills\/[^/]+\/SKILL\.md$/.test(file)).map((file) => path.join(root, file))
    pi.on("resources_discover", () => ({ skillPaths }))
  } catch (error) { // if this threw, Pi would not start
    const problem = `The plugin ${stem} could not be loaded from its package (${error}). Remove the cause or install it again, and restart Pi.`
    const reason = `${problem} Its guards could not check this step, so it is refused. To work without them, the user can set CECONV_UNGUARDED=1 before starting Pi.`
    tell(problem)
    if (guards && !process.env.CECONV_UNGUARDED) pi.on("tool_call", () => ({ block: true, reason }))
  }
}
