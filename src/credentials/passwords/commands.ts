// Which arguments of a typed command are passwords.
import { ABSENT, type Fields } from '../../model/field.ts'
import type { Span } from '../../model/record.ts'
import { memoised } from '../../support/memoised.ts'
import { isDistinctive, namesPassword, namesSecret, plainText, SIGN_IN } from './words.ts'

export interface Word extends Span {
  readonly text: string
}

/** What is known when a player types a command. */
export interface CommandEvidence {
  readonly declared: DeclaredCommands
  /** The server's latest messages that name a secret, as plain text. */
  readonly prompts: readonly string[]
  looksLikePassword(word: string): boolean
}

/**
 * By name and alias, the overloads that take a secret. Each has an item for every parameter before the secret: the
 * words that the parameter accepts, or null for any. A command that declares no real parameter names is left out.
 */
export type DeclaredCommands = ReadonlyMap<string, readonly (readonly (readonly string[] | null)[])[]>

const CHANGES_PASSWORD =
  /^(?:(?:c|ch|change|set|reset|new|re|my|cambiar)[ -]?(?:pass|pwd?|clave)|(?:change|set|reset)[ -]?pin|cp|unreg)$/
/** Command names that sign in only on some servers. Elsewhere `/l` may be local chat, and `/pin` may pin a quest. */
const AMBIGUOUS = /^(?:l|lg|log|reg|pass|pin|рег|л)$/
const TAKES_CODE = /verif|link|vincul|sync|confirm|2fa|mfa|otp|code|token|captcha/
/** Commands whose arguments are names, places or sentences, even if one looks like a password. */
const ORDINARY =
  /^(?:tp\w*|teleport|msg|tell\w*|w|whisper|r|reply|say|me|help|kick|\w*ban|\w*mute|op|deop|\w*list|pay|give|kill|gamemode|summon|tag|function|scoreboard|execute|structure|friends?|f|party|p|\w*warp|\w*home|kit|nick|world|server|report|ignore|invite|visit|seen)$/
/** Server software gives these names to the parameters of a command whose plugin has declared none. */
const UNNAMED_PARAMETER = /^(?:args?|arguments?|params?|parameters?|text|string|value|input)\d*$/i
const ENUM_PARAMETER = 0x30
const SHORTEST_PASSWORD = 3
/** A password is among the first words, so the rest of a long line is not split. */
const MOST_WORDS = 16

/** Cached, because every join declares the same few hundred parameter names. */
const isSecretName = memoised(4096, (name: string) => namesSecret(plainText(name.slice(0, 64))))

export function wordsOf(line: string): Word[] {
  const words: Word[] = []
  for (const { 0: text, index } of line.matchAll(/\S+/g)) {
    if (words.push({ text, start: index, end: index + text.length }) === MOST_WORDS) break
  }
  return words
}

/** The plain name of a command, without its slash or its plugin's prefix. */
export function commandName(word: string): string {
  return plainText(word.slice(0, 64).replace(/^[/\\.!7?-]*(?:[\w-]+:)?/, ''))
}

/** Whether a command of this name takes a password on any server. */
export function takesPassword(name: string): boolean {
  return SIGN_IN.test(name) || namesPassword(name) || CHANGES_PASSWORD.test(name)
}

export function mayTakePassword(name: string): boolean {
  return takesPassword(name) || AMBIGUOUS.test(name)
}

/** Whether the arguments are one word, or the same word twice, as a password is typed. */
export function isOneWord(words: readonly Word[]): boolean {
  return words.length === 1 || (words.length === 2 && words[0].text === words[1].text)
}

/** The passwords and codes in a command line. */
export function secretArguments(line: string, evidence: CommandEvidence): Span[] {
  const [command, ...words] = wordsOf(line)
  if (words.length === 0) return []
  const name = commandName(command.text)
  const from = (index: number): Span[] =>
    index < words.length ? [{ start: words[index].start, end: line.trimEnd().length }] : []
  if (takesPassword(name)) return from(0)
  const overloads = evidence.declared.get(name)
  if (overloads !== undefined) {
    const fitting = overloads.filter((before) =>
      before.every((accepted, index) => accepted?.includes(words[index]?.text.toLowerCase()) ?? true),
    )
    return from(Math.min(...fitting.map((before) => before.length)))
  }
  const subcommand = commandName(words[0].text)
  if (ORDINARY.test(name) || (words.length > 1 && /^(?:warp|home|tp|invite|kick|ban|visit)$/.test(subcommand)))
    return []
  if (evidence.prompts.some((prompt) => isAskedFor(name, prompt))) return from(0)
  if (words.length > 1 && (takesPassword(subcommand) || /^(?:log|sign)in$/.test(name + subcommand))) return from(1)
  if (AMBIGUOUS.test(name) && isOneWord(words) && words[0].text.length >= SHORTEST_PASSWORD) return from(0)
  const expectsSecret = AMBIGUOUS.test(name) || evidence.prompts.length > 0
  return words.filter(
    ({ text }) =>
      evidence.looksLikePassword(text) ||
      (expectsSecret && isDistinctive(text) && /^[^:@/]+$/.test(text)) ||
      (TAKES_CODE.test(name) && /^(?=.*\d)[\w-]{4,}$|^[A-Z-]{4,}$/.test(text)),
  )
}

/** Whether the server's prompt names this command, as in "Use /enter <password>". */
function isAskedFor(name: string, prompt: string): boolean {
  const at = prompt.indexOf(`/${name} `)
  return at !== -1 && namesSecret(/^\s*(?:[<[({][^>\])}]*|\S*)/.exec(prompt.slice(at + name.length + 2))?.[0] ?? '')
}

/** Reads `available_commands`. */
export function declaredCommands(fields: Fields): DeclaredCommands {
  const listed = (name: string, parent?: number): number[] => fields.children(fields.child(name, parent))
  const [values, enums] = [listed('enum_values'), listed('enums')]
  const wordsOfEnum = new Map<number, string[]>()
  const enumWords = (index: number): string[] => {
    const words =
      wordsOfEnum.get(index) ??
      listed('values', enums[index] ?? ABSENT).map((row) => {
        const value = values[fields.number(row)]
        return value === undefined ? '' : String(fields.value(value)).toLowerCase()
      })
    wordsOfEnum.set(index, words)
    return words
  }
  const acceptedBy = (parameter: number): string[] | null =>
    fields.numberOf('enum_type', parameter) === ENUM_PARAMETER
      ? enumWords(fields.numberOf('value_type', parameter))
      : null

  const commands = new Map<string, (string[] | null)[][]>()
  for (const command of listed('command_data')) {
    const name = fields.textOf('name', command)
    const secretOverloads: (string[] | null)[][] = []
    let hasNames = false
    let hasUnnamed = false
    for (const overload of listed('overloads', command)) {
      const parameters =
        fields.field(overload).kind === 'list' ? fields.children(overload) : listed('parameters', overload)
      const names = parameters.map((parameter) => fields.textOf('parameter_name', parameter))
      hasNames ||= names.length > 0
      hasUnnamed ||= names.some((parameter) => UNNAMED_PARAMETER.test(parameter))
      const secret = names.findIndex((text, index) => isSecretName(text) && acceptedBy(parameters[index]) === null)
      if (secret !== -1 && secret < MOST_WORDS) secretOverloads.push(parameters.slice(0, secret).map(acceptedBy))
    }
    if (secretOverloads.length === 0 && (hasUnnamed || !hasNames)) continue
    for (const alias of [name, ...enumWords(fields.numberOf('alias', command)).slice(0, MOST_WORDS)]) {
      commands.set(commandName(alias), secretOverloads)
    }
  }
  return commands
}
