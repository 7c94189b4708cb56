// Which answers to a form are passwords.
import { isObject, type Value } from '../../model/json.ts'
import { parseObject } from '../../model/jwt.ts'
import type { Span } from '../../model/record.ts'
import { ASKS_AGAIN, namesSecret, plainText, SIGN_IN } from './words.ts'

/** A text input of a custom form. */
export interface FormInput {
  readonly isSecret: boolean
  /** The input's default text. */
  readonly preset: string
}

/** The inputs of a sign-in form that are not secret. */
const NAMES_ACCOUNT = /name|user|nick|player|gamertag|mail|nome|nombre|usuari|имя|ник|почт|[用账]户|名/
const LONGEST_LABEL = 1024

/** Returns null if the text is not a custom form. */
export function formInputs(json: string): FormInput[] | null {
  const form = parseObject(json)
  if (form === null || !Array.isArray(form.content)) return null
  const elements = form.content.map((element) => (isObject(element) ? element : {}))
  if (!elements.some(({ type }) => type === 'input')) return []
  const labels = elements.map(({ text, placeholder, tooltip }) => labelOf([text, placeholder, tooltip]))
  const asks = elements.map(({ type }, at) => {
    const above = elements[at - 1]?.type === 'label' ? labels[at - 1] : ''
    return type === 'input' && (namesSecret(above) || namesSecret(labels[at]))
  })
  const isAboutSecrets = (label: string): boolean => namesSecret(label) || SIGN_IN.test(label)
  const isSignInForm = isAboutSecrets(labelOf([form.title])) || (!asks.includes(true) && labels.some(isAboutSecrets))
  return elements.flatMap(({ type, default: preset }, at) => {
    const isSecret =
      asks[at] || (isSignInForm && !NAMES_ACCOUNT.test(labels[at])) || (asks[at - 1] && ASKS_AGAIN.test(labels[at]))
    return type === 'input' ? { isSecret: isSecret === true, preset: typeof preset === 'string' ? preset : '' } : []
  })
}

/** Only inputs are answered with strings. If the form is not known, any of them may be a password. */
export function secretAnswers(
  json: string,
  inputs: readonly FormInput[] | undefined,
  looksLikePassword: (word: string) => boolean,
): Span[] {
  const answers = stringsIn(json)
  return answers.filter(
    ({ start, end }, at) =>
      end > start &&
      (inputs?.length !== answers.length || inputs[at].isSecret || looksLikePassword(json.slice(start, end))),
  )
}

/** Texts, raw text and translation keys as one plain text. */
function labelOf(texts: readonly (Value | undefined)[]): string {
  const parts = texts.flatMap((text) => (isObject(text) && Array.isArray(text.rawtext) ? text.rawtext : [text]))
  const words = parts.map((part) => (isObject(part) ? (part.text ?? part.translate) : part))
  return plainText(
    words
      .filter((word) => typeof word === 'string')
      .join(' ')
      .slice(0, LONGEST_LABEL),
  )
}

/** The contents of the strings in JSON, which may be truncated. */
export function stringsIn(json: string): Span[] {
  const spans: Span[] = []
  for (let start = json.indexOf('"') + 1; start > 0;) {
    let end = start
    while (end < json.length && json[end] !== '"') end += json[end] === '\\' ? 2 : 1
    spans.push({ start, end: Math.min(end, json.length) })
    start = json.indexOf('"', end + 1) + 1
  }
  return spans
}
