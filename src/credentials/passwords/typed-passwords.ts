import { ABSENT, rowsWhere, type Fields } from '../../model/field.ts'
import { hiddenIn, partOf, textsOf, type PacketText } from '../packet-texts.ts'
import { COMMON_PROBLEMS } from '../../model/problem.ts'
import type { LayerRecord, Span, HiddenText } from '../../model/record.ts'
import { WITH_TYPED_TEXT } from '../secrets.ts'
import { afterVarint } from '../../model/wire.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { secretInChat } from './chat.ts'
import { declaredCommands, secretArguments, type DeclaredCommands } from './commands.ts'
import { formInputs, secretAnswers, type FormInput } from './forms.ts'
import { KnownPasswords } from './known-passwords.ts'
import { quotedSecrets } from './quoted.ts'
import { looksLikePassword, namesSecret, plainText } from './words.ts'

const NAMES: ReadonlyMap<number, string> = new Map(Object.entries(WITH_TYPED_TEXT).map(([name, id]) => [id, name]))
const TYPED = ['text', 'command_request', 'settings_command', 'modal_form_response']
const ROLES: ReadonlyMap<string, 'typed text' | 'informs'> = new Map([
  ...[...NAMES.values()].map((name) => [name, 'typed text'] as const),
  ...['player_list', 'add_player', 'available_commands'].map((name) => [name, 'informs'] as const),
])
const FORMS = ['modal_form_request', 'server_settings_response']
const PROMPTS = ['text', 'set_title', 'toast_request', 'command_output']
const NONE: readonly HiddenText[] = []

/** A server repeats a password at once. An answer to a forgotten form is masked whole. */
const REMEMBERED = { passwords: 64, ownPasswords: 8, forms: 64, messages: 16, players: 1024, names: 4096 }
const LONGEST_PROMPT = 512
const ASKS_TO_REPEAT = /^\W*(?:\w+\W+){0,3}(?:repeat|confirm|retype|wrong|incorrect)[^/]*$/

/** What the server has told one player, and what that player has typed. */
class PlayerHistory {
  declared: DeclaredCommands = new Map()
  forms = new RecentTable<number, readonly FormInput[]>()
  /** The server's latest messages since the player last typed. */
  messages: string[] = []
  /** The last thing that the player typed had a password. */
  hasJustTyped = false
  readonly passwords = new KnownPasswords(REMEMBERED.ownPasswords)

  /** The messages that name a secret, as plain text, since the server last reported a success. */
  prompts(): string[] {
    const plain = this.messages.map((text) => plainText(text.slice(0, LONGEST_PROMPT)))
    const open = plain.slice(plain.findLastIndex((text) => /\bnow logged in|success/.test(text)) + 1)
    if (this.hasJustTyped && open.some((text) => ASKS_TO_REPEAT.test(text))) return ['confirm your password']
    // A line that starts with a name in angle brackets is another player's chat.
    return open.filter((text) => namesSecret(text) && !/^<[^>]+> /.test(text))
  }
}

/**
 * Finds the passwords that players type, and the packets that repeat them. It follows all connections at once, because
 * chat goes to everyone. It knows packets by id, because a version with no schema has passwords too.
 */
export class TypedPasswords {
  private readonly passwords = new KnownPasswords(REMEMBERED.passwords)
  private readonly players = new RecentTable<number, PlayerHistory>()
  private readonly playerNames = new RecentTable<string, true>()
  private readonly isPlayerName = (word: string): boolean => this.playerNames.get(word.toLowerCase()) === true
  private readonly looksLikePassword = (word: string): boolean => looksLikePassword(word) && !this.isPlayerName(word)

  /** Call this after a gap, because a form that was not captured may have reused the id of a known one. */
  forgetForms(connection: number): void {
    this.historyOf(connection).forms = new RecentTable()
  }

  see(packet: LayerRecord): readonly HiddenText[] {
    const name = NAMES.get(packet.header?.id ?? NaN) ?? packet.type.name
    const connection = packet.side?.connection.number ?? 0
    const role = ROLES.get(name)
    if (role === 'typed text') return this.inTypedText(packet, name, this.historyOf(connection))
    if (role === 'informs') this.learnFrom(packet.unmasked(), name, connection)
    if (this.passwords.isEmpty || (packet.type.credentialRisk === 'none' && name !== 'unknown')) return NONE
    const own = this.players.get(connection)?.passwords
    return own?.mayBeIn(packet.bytes) ? own.repeatsIn(packet) : NONE
  }

  private learnFrom(fields: Fields | null, name: string, connection: number): void {
    if (fields === null) return
    for (const row of rowsWhere(fields, (field) => field.name === 'username')) this.learnName(String(fields.value(row)))
    if (name === 'available_commands') this.historyOf(connection).declared = declaredCommands(fields)
  }

  private inTypedText(packet: LayerRecord, name: string, history: PlayerHistory): HiddenText[] {
    const fields = packet.unmasked()
    if (fields === null && packet.problems().some(({ code }) => code === COMMON_PROBLEMS.recordLimit.code)) {
      // A packet that is past the work limit is not searched, so all of its body may be a password.
      return [{ row: ABSENT, spans: [{ start: afterVarint(packet.bytes, 0), end: packet.bytes.length }] }]
    }
    for (const player of [packet.side?.connection.player, fields?.textOf('source_name')]) this.learnName(player ?? '')
    if (FORMS.includes(name) && fields !== null) this.learnForm(fields, history)
    const texts = textsOf(packet)
    const typed = TYPED.includes(name) ? this.findTyped(packet, name, texts, history) : []
    if (PROMPTS.includes(name) && packet.side?.direction === 's2c' && !fields?.textOf('source_name')) {
      history.messages.push(texts.map(({ text }) => text.slice(0, LONGEST_PROMPT)).join(' '))
      if (history.messages.length > REMEMBERED.messages) history.messages.shift()
    }
    return hiddenIn(texts, ({ row, text }, at) => [
      ...(typed[at] ?? []),
      ...this.passwords.findIn(text, row === ABSENT, name === 'command_output' && history.hasJustTyped),
      ...quotedSecrets(text),
      ...(packet.notes?.isBlanked ? blanksIn(text) : []),
    ])
  }

  /** The passwords in each text of a chat line, a command or a form's answer. Those of a player are remembered. */
  private findTyped(packet: LayerRecord, name: string, texts: readonly PacketText[], history: PlayerHistory): Span[][] {
    const isFromPlayer = packet.side?.direction !== 's2c'
    const { looksLikePassword } = this
    const evidence = { declared: history.declared, prompts: isFromPlayer ? history.prompts() : [], looksLikePassword }
    const inLine = (line: string): Span[] =>
      name === 'text'
        ? secretInChat(line, evidence, isFromPlayer ? history.passwords : null)
        : secretArguments(line, evidence)
    const form = history.forms.get(packet.unmasked()?.numberOf('form_id') ?? NaN)
    const found = texts.map(({ row, text }) => {
      if (name === 'modal_form_response')
        return secretAnswers(text, row === ABSENT ? undefined : form, looksLikePassword)
      return row === ABSENT ? inPrintableRuns(text, inLine) : inLine(text)
    })
    if (!isFromPlayer) return found
    history.messages = []
    history.hasJustTyped = found.some((spans) => spans.length > 0)
    for (const [at, spans] of found.entries()) {
      for (const span of spans) {
        const [password, wasChat] = [partOf(texts[at], span), name === 'text' && span.start === 0]
        for (const known of [this.passwords, history.passwords]) known.add(password, wasChat, this.isPlayerName)
      }
    }
    return found
  }

  private historyOf(connection: number): PlayerHistory {
    const history = this.players.get(connection) ?? new PlayerHistory()
    this.players.set(connection, history)
    this.players.trim(REMEMBERED.players)
    return history
  }

  private learnName(name: string): void {
    if (name === '') return
    this.playerNames.set(name.slice(0, 64).toLowerCase(), true)
    this.playerNames.trim(REMEMBERED.names)
  }

  private learnForm(fields: Fields, { forms }: PlayerHistory): void {
    const [id, inputs] = [fields.numberOf('form_id'), formInputs(fields.textOf('data'))]
    if (inputs === null) return forms.delete(id)
    for (const { isSecret, preset } of inputs) if (isSecret) this.passwords.add(preset, false, this.isPlayerName)
    forms.set(id, inputs)
    forms.trim(REMEMBERED.forms)
  }
}

/**
 * Searches the runs of printable characters in undecoded bytes. A run's first character may really be a length prefix.
 */
function inPrintableRuns(bytes: string, find: (text: string) => Span[]): Span[] {
  return [...bytes.matchAll(/[ -\xff]{4,}/g)].flatMap(({ 0: run, index }) =>
    [0, 1].flatMap((skipped) =>
      find(run.slice(skipped)).map(({ start, end }) => ({
        start: index + skipped + start,
        end: index + skipped + end,
      })),
    ),
  )
}

/** The asterisks that a written file has in place of passwords. */
function blanksIn(text: string): Span[] {
  return [...text.matchAll(/\*{4,}/g)].map(({ 0: run, index }) => ({ start: index, end: index + run.length }))
}
