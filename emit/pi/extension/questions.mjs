// Written by ceconv. It stands in for Claude Code's AskUserQuestion, which many plugins count on.

/**
 * @import { Json } from "../../internal/glue/shared.mjs"
 * @import { Session } from "./session.mjs"
 */

const [OTHER, DONE] = ["Something else...", "That is all"]

/** @type {(ui: Json, question: Json, signal?: AbortSignal) => Promise<string>} */
const ask = async (ui, { question, options = [], multiSelect }, signal) => {
  /** @type {string[]} */
  const choices = options.map((/** @type {Json} */ o) => (o.description ? `${o.label}: ${o.description}` : o.label))
  /** @type {string[]} */
  const answers = []
  do {
    const left = [...choices.filter((choice) => !answers.includes(choice)), OTHER, ...(answers.length > 0 ? [DONE] : [])]
    const choice = left.length > 1 ? await ui.select(question, left, { signal }) : OTHER
    const answer = choice === OTHER ? await ui.input(question, "", { signal }) : choice
    if (!answer || answer === DONE) break
    answers.push(answer)
  } while (multiSelect)
  return `${question}\n${answers.length > 0 ? `The user's answer: ${answers.join("; ")}` : "The user did not answer."}`
}

/** @type {(session: Session) => void} */
export const offerQuestions = (session) => {
  if (!session.canAsk || session.role) return
  const text = { type: "string" }
  /** @type {(required: string, properties: Json) => Json} */
  const list = (required, properties) => ({ type: "array", items: { type: "object", required: [required], properties } })
  const questions = list("question", { question: text, options: list("label", { label: text, description: text }), multiSelect: { type: "boolean" } })
  session.pi.registerTool({
    name: "ceconv_ask",
    label: "Question",
    description: "Asks the user questions, each with options to choose from, and returns the answers. The user can always type another answer.",
    parameters: { type: "object", required: ["questions"], properties: { questions } },
    /** @type {(id: string, args: Json, signal?: AbortSignal) => Promise<Json>} */
    execute: async (_, args, signal) => {
      const answers = []
      for (const question of args.questions) answers.push(await session.dialog((ui) => ask(ui, question, signal)))
      return { content: [{ type: "text", text: answers.join("\n\n") }], details: {} }
    },
  })
}
