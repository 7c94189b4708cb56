// Finds secrets inside a longer text by the words and punctuation around them.
import type { Span, HiddenSpan } from '../../model/record.ts'
import { commandName, isOneWord, mayTakePassword, takesPassword, wordsOf } from './commands.ts'
import { isDistinctive, isMissingValue, namesPassword, namesSecret, plainText } from './words.ts'

/** A command with up to three words. A usage hint in brackets is not an argument. */
const QUOTED_COMMAND =
  /(?:(?<![\w/.])|(?<=§.))\/([\p{L}\w:-]{1,40}) +(?![<[({§-]|(?:to|and|or|first|command|again|if|for|with|before)\b)(?=([^\s"]{1,256}(?: +[^\s"]{1,256}){0,2}))/giu
/** `?token=…` in a link, `"token":"…"` in JSON, which may be inside a JSON string, and `user:…@` before a host. */
const NAMED_VALUE =
  /[?&;#]([\w-]{1,32})=([^\s"'&#§\\]+)|"([\w-]{1,32})\\?" ?: ?\\?"((?:[^"\\]|\\[^"]){1,4096})|:\/\/[^\s/:@]{0,64}:([^\s/"]{1,256})(?=@)/g
const RANDOM_SECRET =
  /token|secret|(?:api|access|private|auth) ?-?key|^(?:auth(?:orization)?|otp|jwt|session ?(?:id)?)$/
/** Names that mark a secret only as a link's parameters. In JSON they usually mean something else. */
const RANDOM_PARAMETER = /^(?:key|code|sig|signature)$/
const SHORTEST_RANDOM = 6
const AFTER_NAME = /(?:\s(?:has been |was |is now )?(?:changed |set )?(?:is|to|ist|es|est|e))?[\s:="'\\]*$/

export function quotedSecrets(text: string): HiddenSpan[] {
  return [...repeatedArguments(text), ...namedSecrets(text), ...statedSecrets(text)]
}

/** The arguments of every command that may take a password. This wider search is for bytes that were not decoded. */
export function quotedArguments(text: string): Span[] {
  return quotedCommands(text).map(({ start, end }) => ({ start, end }))
}

/** The passwords in commands that a text quotes, such as a log line for staff. Usage advice is left alone. */
function repeatedArguments(text: string): Span[] {
  const lineEnd = text.trimEnd().length
  return quotedCommands(text).flatMap(({ name, start, end, commandStart }) => {
    const words = wordsOf(text.slice(start, end))
    const isWholeLine = end === lineEnd && /(?:^|[:>\]»])(?:\s|§.)*$/.test(before(text, commandStart))
    const isTyped = isWholeLine && takesPassword(name) && isOneWord(words) && !namesSecret(plainText(words[0].text))
    const last = words.findLast((word) => isTyped || isDistinctive(word.text.replace(/§./g, '')))
    return last === undefined || isMissingValue(last.text) ? [] : { start, end: start + last.end }
  })
}

function quotedCommands(text: string): (Span & { name: string; commandStart: number })[] {
  // Test first, because `matchAll` copies its pattern and few texts hold a command.
  if (!text.includes('/')) return []
  return [...text.matchAll(QUOTED_COMMAND)].flatMap(({ 0: command, 1: word, 2: words, index }) => {
    const [name, start] = [commandName(word), index + command.length]
    return mayTakePassword(name) ? { name, start, end: start + words.length, commandStart: index } : []
  })
}

/** The values in links and JSON whose names say that they are secret. */
function namedSecrets(text: string): HiddenSpan[] {
  if (!/=|": ?\\?"|@/.test(text)) return []
  const spans: HiddenSpan[] = []
  for (const { 0: whole, 1: parameter, 2: inLink, 3: key, 4: inJson, 5: beforeHost, index } of text.matchAll(
    NAMED_VALUE,
  )) {
    const value = inLink ?? inJson ?? beforeHost
    const name = plainText(parameter ?? key ?? 'password')
    const span = { start: index + whole.length - value.length, end: index + whole.length }
    const isRandom = RANDOM_SECRET.test(name) || (parameter !== undefined && RANDOM_PARAMETER.test(name))
    if (isMissingValue(value)) continue
    if (namesPassword(name) || name === 'pass' || name === 'pin') spans.push(span)
    else if (isRandom && value.length >= SHORTEST_RANDOM) spans.push({ ...span, isRandom })
    else if (inJson !== undefined && inJson.includes('://')) {
      const inner = namedSecrets(inJson)
      for (const found of inner) spans.push({ ...found, start: span.start + found.start, end: span.start + found.end })
    }
  }
  return spans
}

/** The secrets that a sentence states, as in "Your temporary password is Xk29fjq1". */
function statedSecrets(text: string): HiddenSpan[] {
  if (!/pass|pin|c[oó]d|token|senha|contrase|парол|код/i.test(text)) return []
  return [...text.matchAll(/(?<=\s|§.)[^\s§"']{5,64}?(?=[.,!]?(?:[\s§"']|$))/g)].flatMap(({ 0: word, index }) => {
    if (!isDistinctive(word) || /[/:]/.test(word)) return []
    const lead = plainText(before(text, index))
    const name = nameBefore(lead)
    const isSecret =
      namesPassword(name) || (namesSecret(name) && namesSecret(lead) && /verif|link|auth|2fa|your/.test(lead))
    return isSecret ? { start: index, end: index + word.length, isRandom: true } : []
  })
}

/** The word that names what follows a plain text: "password" in "your password is " and in "password changed to: ". */
export function nameBefore(lead: string): string {
  const name = /\S*$/.exec(lead.replace(AFTER_NAME, ''))?.[0] ?? ''
  return /[.,!?]$/.test(name) ? '' : name
}

/** The few words before a place in a text. */
export function before(text: string, at: number): string {
  return text.slice(Math.max(0, at - 48), at)
}
