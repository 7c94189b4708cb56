import type { Cursor } from '../../../model/cursor.ts'
import { field, group, list, type Field } from '../../../model/field.ts'
import { isObject, type Value } from '../../../model/json.ts'
import { parseJson } from '../../../support/parse-json.ts'
import { cut } from '../../../support/text.ts'
import type { FormQuestion, ShownForm } from '../names/tables.ts'

const TITLE = field('title', 'text', { type: 'string' })
const QUESTION = field('question', 'text', { type: 'string' })
const ANSWER = {
  string: field('answer', 'text', { type: 'string' }),
  number: field('answer', 'double'),
  boolean: field('answer', 'bool'),
}
const PAIR = group('', [QUESTION, ...Object.values(ANSWER)])
const ANSWERS = list('answers', PAIR)

export const FORM_ANSWER_CONTENT: readonly Field[] = [TITLE, ANSWERS]

const DECORATIONS: ReadonlySet<Value> = new Set(['label', 'header', 'divider'])
const LONGEST_TEXT = 1024

/** Null if the text is not a form of a known type. */
export function parseForm(text: string): ShownForm | null {
  const form = parseJson(text)
  if (!isObject(form)) return null
  const title = textOf(form.title)
  if (form.type === 'custom_form') {
    const questions = objectsOf(form.content).map((element) => ({
      text: DECORATIONS.has(element.type) ? null : textOf(element.text),
      options: itemsOf(element.options ?? element.steps).map(textOf),
    }))
    return { title, questions, isCustom: true }
  }
  if (form.type !== 'form' && form.type !== 'modal') return null
  const buttons = objectsOf(form.buttons ?? form.elements).filter(({ type }) => !DECORATIONS.has(type))
  const options = form.type === 'modal' ? [form.button1, form.button2] : buttons.map((button) => button.text)
  return { title, questions: [{ text: textOf(form.content), options: options.map(textOf) }], isCustom: false }
}

/** Pairs each answer with its question, and gives a choice by its text. */
export function writeAnswers({ tape }: Cursor, form: ShownForm, data: string): void {
  tape.addText(TITLE, 0, 0, form.title)
  tape.open(ANSWERS, 0)
  for (const [{ text, options }, given] of pairs(form, parseJson(data))) {
    const answer = typeof given === 'number' ? (options[given] ?? given) : given
    tape.open(PAIR, 0)
    tape.addText(QUESTION, 0, 0, text ?? '')
    if (typeof answer === 'string') tape.addText(ANSWER.string, 0, 0, answer)
    else if (typeof answer === 'number') tape.add(ANSWER.number, 0, 0, answer)
    else if (typeof answer === 'boolean') tape.add(ANSWER.boolean, 0, 0, Number(answer))
    tape.close(0)
  }
  tape.close(0)
}

function pairs({ questions, isCustom }: ShownForm, response: Value): (readonly [FormQuestion, Value])[] {
  if (response === null) return []
  // A modal form answers true for its first button.
  if (!isCustom) return [[questions[0], typeof response === 'boolean' ? Number(!response) : response]]
  const answers = itemsOf(response)
  // Some clients leave out the nulls that stand for labels. With any other count, the pairs are not certain.
  const asked = answers.length === questions.length ? questions : questions.filter(({ text }) => text !== null)
  if (asked.length !== answers.length) return []
  return asked.map((question, index) => [question, answers[index]] as const).filter(([{ text }]) => text !== null)
}

/** Reads a string or raw text. Translation keys are not translated. */
function textOf(value: Value | undefined): string {
  const parts = isObject(value) ? objectsOf(value.rawtext).map((part) => part.text ?? part.translate) : [value]
  return cut(parts.filter((part) => typeof part === 'string').join(''), LONGEST_TEXT)
}

function itemsOf(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : []
}

function objectsOf(value: Value | undefined): { [name: string]: Value }[] {
  return itemsOf(value).map((item) => (isObject(item) ? item : {}))
}
