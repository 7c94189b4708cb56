import { ABSENT, type Fields } from '../../model/fields.ts'
import { mergedSpans } from '../../model/masking.ts'
import { COMMON_PROBLEMS } from '../../model/problem.ts'
import type { LayerRecord, Span, HiddenSpan, HiddenText } from '../../model/record.ts'
import { WITH_TYPED_TEXT } from '../../model/secret-packets.ts'
import { afterVarint } from '../../model/wire.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { secretInChat } from './chat.ts'
import { declaredCommands, secretArguments, type CommandEvidence, type DeclaredCommands } from './commands.ts'
import { formInputs, secretAnswers, stringsIn, type FormInput } from './forms.ts'
import { KnownPasswords } from './known-passwords.ts'
import { namedSecrets, repeatedArguments, statedSecrets } from './quoted.ts'
import { looksLikePassword, namesSecret, plainText } from './words.ts'

const NAMES: ReadonlyMap<number, string> = new Map(Object.entries(WITH_TYPED_TEXT).map(([name, id]) => [id, name]))
const COMMANDS = ['command_request', 'settings_command']
const FORMS = ['modal_form_request', 'server_settings_response']
const PROMPTS = ['text', 'set_title', 'toast_request', 'command_output']
/** To mask one of these where it equals a password would give the password away. */
const NOT_TYPED: ReadonlySet<string> = new Set(['source_name', 'username', 'xuid', 'platform_chat_id', 'uuid'])
const NONE: readonly HiddenText[] = []

/** A server repeats a password at once. An answer to a forgotten form is masked whole. */
const REMEMBERED = { passwords: 64, ownPasswords: 8, forms: 64, messages: 16, players: 1024, names: 4096 }
const LONGEST_PROMPT = 512

type SeenPacket = Pick<LayerRecord, 'type' | 'header' | 'side' | 'bytes' | 'notes' | 'unmasked' | 'bytesRead'> &
  Partial<Pick<LayerRecord, 'problems'>>

/** What the server has told one player, and what that player has typed. */
class PlayerHistory {
  declared: DeclaredCommands = new Map()
  forms = new RecentTable<number, readonly FormInput[]>()
  /** The server's latest messages since the player last typed. */
  messages: string[] = []
  /** The last thing that the player typed had a password. */
  hasJustTyped = false
  readonly passwords = new KnownPasswords(REMEMBERED.ownPasswords)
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

  /** After a gap: a form that was not captured may have taken the id of one that was. */
  forgetForms(connection: number): void {
    this.historyOf(connection).forms = new RecentTable()
  }

  see(packet: SeenPacket): readonly HiddenText[] {
    const name = NAMES.get(packet.header?.id ?? NaN) ?? packet.type.name
    const connection = packet.side?.connection.number ?? 0
    if (Object.hasOwn(WITH_TYPED_TEXT, name)) return this.inTypedText(packet, name, this.historyOf(connection))
    if (name === 'player_list' || name === 'add_player') this.learnNames(packet.unmasked())
    const fields = name === 'available_commands' ? packet.unmasked() : null
    if (fields !== null) this.historyOf(connection).declared = declaredCommands(fields)
    if (this.passwords.isEmpty || (packet.type.credentialRisk === 'none' && name !== 'unknown')) return NONE
    const own = this.players.get(connection)?.passwords
    return own?.mayBeIn(packet.bytes) ? repeatsIn(packet, own) : NONE
  }

  private inTypedText(packet: SeenPacket, name: string, history: PlayerHistory): HiddenText[] {
    const fields = packet.unmasked()
    const texts = textsOf(fields)
    const unread = packet.bytes.toString('latin1', packet.bytesRead())
    const isFromPlayer = packet.side?.direction !== 's2c'
    this.learnName(packet.side?.connection.player ?? '')
    this.learnName(fields?.textOf('source_name') ?? '')
    if (FORMS.includes(name) && fields !== null) this.learnForm(fields, history)

    const mayType = name === 'text' || name === 'modal_form_response' || COMMANDS.includes(name)
    const evidence = this.evidenceOf(history, isFromPlayer && mayType)
    const typedIn = (text: string, inputs?: readonly FormInput[]): Span[] => {
      if (name === 'modal_form_response') return secretAnswers(text, inputs, this.looksLikePassword)
      if (name === 'text') return secretInChat(text, evidence, isFromPlayer ? history.passwords : null)
      return mayType ? secretArguments(text, evidence) : []
    }
    const remember = (password: string, wasChat: boolean): void => {
      for (const known of [this.passwords, history.passwords]) known.add(password, wasChat, this.isPlayerName)
    }
    const typed = texts.map(([, text]) => {
      const spans = typedIn(text, history.forms.get(fields?.numberOf('form_id') ?? NaN))
      if (isFromPlayer)
        for (const { start, end } of spans) remember(text.slice(start, end), name === 'text' && start === 0)
      return spans
    })
    const typedUnread = name === 'modal_form_response' ? stringsIn(unread) : inPrintableRuns(unread, typedIn)
    for (const { start, end } of typedUnread)
      remember(Buffer.from(unread.slice(start, end), 'latin1').toString(), false)
    if (isFromPlayer && mayType) {
      history.messages = []
      history.hasJustTyped = typed.some((spans) => spans.length > 0)
    } else if (PROMPTS.includes(name) && !fields?.textOf('source_name')) {
      history.messages.push((texts.map(([, text]) => text).join(' ') + unread).slice(0, LONGEST_PROMPT))
      if (history.messages.length > REMEMBERED.messages) history.messages.shift()
    }

    const quotedIn = (text: string, isLatin1: boolean): HiddenSpan[] => [
      ...this.passwords.findIn(text, isLatin1, name === 'command_output' && history.hasJustTyped),
      ...repeatedArguments(text),
      ...namedSecrets(text),
      ...statedSecrets(text),
      ...(packet.notes?.isBlanked ? blanksIn(text) : []),
    ]
    const found = texts.map(([row, text], at) => ({
      row,
      spans: mergedSpans([...typed[at], ...quotedIn(text, false)]),
    }))
    if (fields === null && packet.problems?.().some(({ code }) => code === COMMON_PROBLEMS.recordLimit.code)) {
      // A packet that is past the work limit is not searched, so all of its body may be a password.
      found.push({ row: ABSENT, spans: [{ start: afterVarint(packet.bytes, 0), end: unread.length }] })
    } else if (unread !== '')
      found.push({ row: ABSENT, spans: mergedSpans([...typedUnread, ...quotedIn(unread, true)]) })
    return found.filter(({ spans }) => spans.length > 0)
  }

  private evidenceOf({ declared, messages, hasJustTyped }: PlayerHistory, isAnswer: boolean): CommandEvidence {
    const plain = isAnswer ? messages.map(plainText) : []
    const sinceSignIn = plain.slice(plain.findLastIndex((text) => /\bnow logged in|success/.test(text)) + 1)
    // A line that starts with a name in angle brackets is another player's chat.
    const prompts = sinceSignIn.filter((text) => namesSecret(text) && !/^<[^>]+> /.test(text))
    if (
      hasJustTyped &&
      sinceSignIn.some((text) => /^\W*(?:\w+\W+){0,3}(?:repeat|confirm|retype)/.test(text) && !text.includes('/'))
    )
      prompts.push('confirm password')
    return { declared, prompts, looksLikePassword: this.looksLikePassword }
  }

  private historyOf(connection: number): PlayerHistory {
    const history = this.players.get(connection) ?? new PlayerHistory()
    this.players.set(connection, history)
    this.players.trim(REMEMBERED.players)
    return history
  }

  private learnNames(fields: Fields | null): void {
    for (let row = 0; fields !== null && row < fields.rows; row++) {
      if (fields.field(row).name === 'username') this.learnName(String(fields.value(row)))
    }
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

/** Where a packet repeats known passwords. */
export function repeatsIn(packet: SeenPacket, passwords: KnownPasswords): HiddenText[] {
  const unread = packet.bytes.toString('latin1', packet.bytesRead())
  return [...textsOf(packet.unmasked()), [ABSENT, unread] as const]
    .map(([row, text]) => ({ row, spans: mergedSpans(passwords.findIn(text, row === ABSENT)) }))
    .filter(({ spans }) => spans.length > 0)
}

function textsOf(fields: Fields | null): [row: number, text: string][] {
  const texts: [number, string][] = []
  for (let row = 0; fields !== null && row < fields.rows; row++) {
    const { kind, name, derived } = fields.field(row)
    const text = kind === 'text' && !derived && !NOT_TYPED.has(name) ? String(fields.value(row)) : ''
    if (text !== '') texts.push([row, text])
  }
  return texts
}

/** Searches bytes that were not decoded. The first character of a run may be the text's length. */
function inPrintableRuns(bytes: string, find: (text: string) => Span[]): Span[] {
  if (bytes === '') return []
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
