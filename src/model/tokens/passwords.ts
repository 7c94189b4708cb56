// Where a password stands in what a player types, and in what a server repeats of it.
import { isObject } from '../is-object.ts'
import type { Value } from '../json.ts'
import { parseObject } from './jwt.ts'
import type { Span } from './secrets.ts'

const LONG_COMMANDS =
  'login|signin|register|unregister|signup|changepassword|changepass|changepwd?|setpassword|passwd|authme|logar|registrar'
const SHORT_COMMANDS = 'l|lg|log|reg|unreg|cp|cpw|chpw|chpass|chpwd|password|pass|pwd?|auth|2fa|totp|otp|pin'
const COMMANDS = `(?:[\\w-]{1,32}:)?(?:${LONG_COMMANDS}|${SHORT_COMMANDS})`

const TYPED_COMMAND = new RegExp(`^\\s*[/\\\\.!]*${COMMANDS}\\s+(?=\\S)`, 'i')
/** In chat it is a command with a mistyped slash, or a long name that is followed by too little for a sentence. */
const TYPED_CHAT = new RegExp(
  `^\\s*(?:[/\\\\.!7?-]+ ?${COMMANDS}\\s+(?=\\S)|(?:${LONG_COMMANDS})\\s+(?=\\S+(?:\\s+\\S+)?\\s*$))`,
  'i',
)
/** A command inside a longer text, with up to three words. Usage hints and sentences about it have no password. */
const QUOTED_COMMAND = new RegExp(
  `((?:(?<![\\w/.])|(?<=§.))/${COMMANDS} +)(?![<[({§-]|(?:to|and|or|first|command|again|if|for|with|before)\\b)` +
    '([^\\s"]+(?: +[^\\s"]+){0,2})',
  'gi',
)

const ASKS_FOR_SECRET =
  /pass(?:word|wort|wd|code|phrase|\b)|\b(?:pwd?|pin|2fa|otp|totp|token|secret)\b|\bc[oó]d(?:e|igo)|\bkode?\b|senha|contraseña|clave|mot de passe|wachtwoord|kennwort|hasł|heslo|[şŞ]ifre|parola|sandi|mật khẩu|парол|код|รหัส|密[码碼]|验证码|パスワード|暗証|비밀번호|كلمة/i
const IS_ABOUT_SIGNING_IN = /\b(?:log ?in|sign ?(?:in|up)|regist|auth)/i
const ASKS_AGAIN = /confirm|repeat|again|re-?(?:type|enter)|verif/i
const COLOUR_CODE = /§./g
const WORD_CHARACTER = /[\p{L}\p{N}]/u
/** A shorter password counts only as a whole word. */
const UNMISTAKABLE_LENGTH = 6

/** The arguments of a command that takes a password, in a text that is all of what was typed. */
export function typedArguments(text: string, isChat: boolean): Span[] {
  const command = (isChat ? TYPED_CHAT : TYPED_COMMAND).exec(text)
  return command === null ? [] : [{ start: command[0].length, end: text.trimEnd().length }]
}

/** The arguments of such commands anywhere in a text. */
export function quotedArguments(text: string): Span[] {
  // `matchAll` compiles its pattern anew, and few texts hold a command.
  if (!text.includes('/')) return []
  return [...text.matchAll(QUOTED_COMMAND)].map(({ 0: whole, 1: command, index }) => ({
    start: index + command.length,
    end: index + whole.length,
  }))
}

export function occurrencesOf(password: string, text: string): Span[] {
  const spans: Span[] = []
  for (let start = text.indexOf(password); start !== -1; start = text.indexOf(password, start + password.length)) {
    const end = start + password.length
    if (password.length < UNMISTAKABLE_LENGTH && !isWord(text, start, end)) continue
    // Occurrences that touch are one span, so that a text of nothing else costs no more than any other.
    const last = spans.at(-1)
    if (last?.end === start) spans[spans.length - 1] = { start: last.start, end }
    else spans.push({ start, end })
  }
  return spans
}

function isWord(text: string, start: number, end: number): boolean {
  const startsWord = !WORD_CHARACTER.test(text[start - 1] ?? '') || ['§', '\\'].includes(text[start - 2])
  return startsWord && !WORD_CHARACTER.test(text[end] ?? '')
}

/** One element of a custom form. */
export interface FormElement {
  readonly isInput: boolean
  readonly isSecret: boolean
  /** What the input holds before anyone types. */
  readonly preset: string
}

/** Null if the text is no custom form. */
export function formElements(json: string): FormElement[] | null {
  const form = parseObject(json)
  if (form === null || !Array.isArray(form.content)) return null
  const elements = form.content.map((element) => (isObject(element) ? element : {}))
  const words = elements.map(({ text, placeholder, tooltip }) => wordsOf([text, placeholder, tooltip]))
  const asks = elements.map(({ type }, at) => {
    const label = elements[at - 1]?.type === 'label' ? words[at - 1] : ''
    return type === 'input' && ASKS_FOR_SECRET.test(`${label} ${words[at]}`)
  })
  const whole = `${wordsOf([form.title])} ${words.join(' ')}`
  // Where only the title or a label tells, any input may be the one.
  const isAnyInput = !asks.includes(true) && (ASKS_FOR_SECRET.test(whole) || IS_ABOUT_SIGNING_IN.test(whole))
  return elements.map(({ type, default: preset }, at) => ({
    isInput: type === 'input',
    isSecret: type === 'input' && (isAnyInput || asks[at] || (asks[at - 1] === true && ASKS_AGAIN.test(words[at]))),
    preset: typeof preset === 'string' ? preset : '',
  }))
}

/** Texts, raw text and translation keys such as `form.password_hint`, as plain words. */
function wordsOf(texts: readonly (Value | undefined)[]): string {
  const parts = texts.flatMap((text) => (isObject(text) && Array.isArray(text.rawtext) ? text.rawtext : [text]))
  const words = parts.map((part) => (isObject(part) ? (part.text ?? part.translate) : part))
  return words
    .filter((word) => typeof word === 'string')
    .join(' ')
    .replace(COLOUR_CODE, '')
    .replaceAll('_', ' ')
}

/** The insides of the strings in JSON, which may be cut short. */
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
