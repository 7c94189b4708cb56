import { ABSENT, type Fields } from '../../../model/fields.ts'
import type { TypedPassword } from '../../../model/masking.ts'
import { COMMON_PROBLEMS } from '../../../model/problem.ts'
import type { LayerRecord } from '../../../model/record.ts'
import { WITH_TYPED_TEXT } from '../../../model/secret-packets.ts'
import { parseObject } from '../../../model/tokens/jwt.ts'
import {
  formElements,
  occurrencesOf,
  quotedArguments,
  stringsIn,
  typedArguments,
  type FormElement,
} from '../../../model/tokens/passwords.ts'
import type { Span } from '../../../model/tokens/secrets.ts'
import { afterVarint } from '../../../model/wire.ts'

const NAMES: ReadonlyMap<number, string> = new Map(Object.entries(WITH_TYPED_TEXT).map(([name, id]) => [id, name]))
const COMMANDS = ['command_request', 'settings_command']
const FORMS = ['modal_form_request', 'server_settings_response']
/** To mask one of these where it equals a password would give the password away. */
const NOT_TYPED: ReadonlySet<string> = new Set(['source_name', 'xuid', 'platform_chat_id', 'uuid'])
const NONE: readonly TypedPassword[] = []

/** An echo comes at once. The answer to a forgotten form is masked whole. */
const REMEMBERED_PASSWORDS = 64
const REMEMBERED_FORMS = 1024
const SHORTEST_ECHO = 3
const LONGEST_ECHO = 256

type Packet = Pick<LayerRecord, 'type' | 'header' | 'side' | 'bytes' | 'unmasked' | 'bytesRead'> &
  Partial<Pick<LayerRecord, 'problems'>>

/**
 * Finds the passwords that players type, and their echoes. Unlike a tracker it follows all connections, because chat
 * goes to everyone, and it knows packets by id, because a version with no schema has passwords too.
 */
export class TypedPasswords {
  private readonly passwords = new Set<string>()
  /** By connection and form id. */
  private readonly forms = new Map<string, readonly FormElement[]>()

  /** A form that was not captured may have taken the id of one that was. */
  forgetForms(connection: number): void {
    for (const key of this.forms.keys()) if (key.startsWith(`${connection} `)) this.forms.delete(key)
  }

  see(packet: Packet): readonly TypedPassword[] {
    const name = NAMES.get(packet.header?.id ?? NaN) ?? packet.type.name
    if (!Object.hasOwn(WITH_TYPED_TEXT, name)) return NONE
    const fields = packet.unmasked()
    const form = `${packet.side?.connection.number} ${fields?.numberOf('form_id')}`
    if (FORMS.includes(name)) this.learnForm(form, fields?.textOf('data') ?? '')

    const texts = textsOf(fields)
    const typed = texts.map(([, text]) => {
      if (name === 'modal_form_response') return secretAnswers(text, this.forms.get(form))
      const mayBeTyped = COMMANDS.includes(name) || name === 'text'
      return mayBeTyped ? typedArguments(text, name === 'text') : []
    })
    if (packet.side?.direction !== 's2c') {
      texts.forEach(([, text], at) => typed[at].forEach(({ start, end }) => this.remember(text.slice(start, end))))
    }
    const found = texts.map(([row, text], at) => ({ row, spans: merged([...typed[at], ...this.echoesIn(text)]) }))
    const unread = packet.bytes.subarray(packet.bytesRead())
    const isOverBudget =
      fields === null && packet.problems?.().some(({ code }) => code === COMMON_PROBLEMS.recordLimit.code)
    // What the budget does not allow decoding is not searched either, and so all its body may be an echo.
    const body = isOverBudget ? [{ start: afterVarint(unread, 0), end: unread.length }] : null
    found.push({ row: ABSENT, spans: merged(this.inUnread(unread.toString('latin1'), name, body)) })
    return found.filter(({ spans }) => spans.length > 0)
  }

  private inUnread(bytes: string, name: string, assumedEchoes: Span[] | null): Span[] {
    if (bytes === '') return []
    if (name === 'modal_form_response') return stringsIn(bytes)
    const runs = [...bytes.matchAll(/[ -\xff]+/g)]
    // The first character of a run may be the text's length.
    const typed = runs.flatMap(({ 0: run, index }) =>
      [0, 1]
        .flatMap((skipped) => typedArguments(run.slice(skipped), name === 'text').map((span) => shifted(span, skipped)))
        .map((span) => shifted(span, index)),
    )
    const echoes =
      assumedEchoes ??
      [...this.passwords].flatMap((known) => occurrencesOf(Buffer.from(known).toString('latin1'), bytes))
    for (const { start, end } of typed) this.remember(Buffer.from(bytes.slice(start, end), 'latin1').toString())
    return [...typed, ...echoes]
  }

  private echoesIn(text: string): Span[] {
    return [...this.passwords].flatMap((password) => occurrencesOf(password, text)).concat(quotedArguments(text))
  }

  private learnForm(key: string, json: string): void {
    const elements = formElements(json)
    this.forms.delete(key)
    if (elements === null) return
    for (const { isSecret, preset } of elements) if (isSecret) this.remember(preset)
    this.forms.set(key, elements)
    const [oldest] = this.forms.keys()
    if (this.forms.size > REMEMBERED_FORMS) this.forms.delete(oldest)
  }

  /** An echo may hold the whole or one word, and may be inside JSON or outside it. */
  private remember(typed: string): void {
    if (typed.length > LONGEST_ECHO) return
    const unescaped = typed.includes('\\') ? parseObject(`{"text":"${typed}"}`)?.text : typed
    const words = typed.split(/[\s"]+/)
    for (const form of new Set([typed, JSON.stringify(typed).slice(1, -1), String(unescaped ?? ''), ...words])) {
      if (form.length < SHORTEST_ECHO) continue
      this.passwords.delete(form)
      this.passwords.add(form)
    }
    for (const oldest of this.passwords) {
      if (this.passwords.size <= REMEMBERED_PASSWORDS) break
      this.passwords.delete(oldest)
    }
  }
}

function textsOf(fields: Fields | null): [row: number, text: string][] {
  const texts: [number, string][] = []
  for (let row = 0; fields !== null && row < fields.rows; row++) {
    const { kind, name } = fields.field(row)
    if (kind === 'text' && !NOT_TYPED.has(name)) texts.push([row, String(fields.value(row))])
  }
  return texts
}

/** Only inputs are answered with strings. Without the question, each may be a password. */
function secretAnswers(json: string, elements: readonly FormElement[] | undefined): Span[] {
  const answers = stringsIn(json)
  const inputs = elements?.filter(({ isInput }) => isInput)
  return answers.filter(
    ({ start, end }, at) => end > start && (inputs?.length !== answers.length || inputs[at].isSecret),
  )
}

function shifted({ start, end }: Span, by: number): Span {
  return { start: start + by, end: end + by }
}

/** In order, with none that overlap. */
function merged(spans: Span[]): Span[] {
  const apart: Span[] = []
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1)
    if (last === undefined || span.start > last.end) apart.push(span)
    else apart[apart.length - 1] = { start: last.start, end: Math.max(last.end, span.end) }
  }
  return apart
}
