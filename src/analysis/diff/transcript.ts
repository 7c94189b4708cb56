import { LIMITS } from '../../support/limits.ts'
import { digestIfUnread } from '../../records/json-record.ts'
import type { LayerRecord } from '../../model/record.ts'
import { MASKED, ROOT, type Fields } from '../../model/field.ts'
import { Trouble } from '../../support/trouble.ts'
import { Fingerprinter, type Fingerprint } from './fingerprint/fingerprinter.ts'
import { hashText, highOf } from './fingerprint/hash.ts'
import { FingerprintTable } from './fingerprint/table.ts'
import { subjectOf } from './naming.ts'
import { ECHOED_CLAIMS } from './rules/defaults.ts'
import { Rule, type PacketRule, type Rules } from './rules/rules.ts'
import type { Both } from './difference.ts'

/** The sequences of a connection's packets that are aligned separately. The two ends serve where roles are unknown. */
export const SEQUENCES = ['c2s', 's2c', 'first end', 'second end', 'not compared'] as const
export type Sequence = (typeof SEQUENCES)[number]

/** One connection. A packet is given by its index among the side's game packets. */
export interface Conversation {
  readonly number: number | null
  readonly sequences: Readonly<Record<Sequence, number[]>>
  player: string | null
  protocol: number | null
  firstEnd: string | null
}

/** Anything shorter could recur by chance. */
const SHORTEST_ECHO = 8
const NO_RULE = new Rule()
const [FIELDS, NAME, SUB_CLIENTS] = [1, 2, 3]

export function newConversation(number: number | null): Conversation {
  const sequences = { c2s: [], s2c: [], 'first end': [], 'second end': [], 'not compared': [] }
  return { number, sequences, player: null, protocol: null, firstEnd: null }
}

/** The game packets of one side of a comparison, as fingerprints. */
export class Transcript {
  /** The rule of each game packet, compared or not. */
  readonly packets: PacketRule[] = []
  readonly fingerprints = new FingerprintTable()
  readonly conversations = new Map<number | null, Conversation>()
  readonly fingerprinter = new Fingerprinter()
  /** How many packets the filter and the rules have let through. */
  compared = 0
  /** It holds records of format 1. */
  isOldFormat = false
  /** It comes from a written file, in which ids or passwords may be blanked. */
  hasBlanks = false
  /** The fields of those records that could not be converted, as `packet.path`. */
  readonly unknownPaths = new Set<string>()

  /** The packets so far that may repeat. */
  private readonly seen = new Set<string>()

  constructor(private readonly rules: Rules) {}

  /** `isSelected` is what the filter said. */
  add(record: LayerRecord, isSelected: boolean): void {
    const { type, side, origin, channel } = record
    if (this.packets.length + this.fingerprints.ids.length >= LIMITS.comparedPackets) {
      throw new Trouble(`it holds more game packets and ids than the limit of ${LIMITS.comparedPackets}`)
    }
    const number = side?.connection.number ?? null
    const conversation = this.conversations.get(number) ?? newConversation(number)
    this.conversations.set(number, conversation)
    if (type.name === 'login') this.noteLogin(conversation, record.fields())
    this.isOldFormat ||= record.notes?.format1 !== undefined
    this.hasBlanks ||= record.notes?.isBlanked === true
    const rule = this.rules.of(type.name)
    const packet = this.packets.push(rule) - 1
    const { leftOutAs } = rule.root
    if (leftOutAs !== null) this.fingerprinter.leftOut.add(leftOutAs)
    const source = origin.source.text
    const sequence = side?.direction ?? ((conversation.firstEnd ??= source) === source ? 'first end' : 'second end')
    const isCompared = leftOutAs === null && isSelected
    const isNeeded = isCompared || rule.isIntroduction
    const fingerprint = isNeeded ? this.fingerprint(record, rule) : this.fingerprinter.take()
    this.fingerprints.add(origin.stamp.number, fingerprint)
    if (!isNeeded) return
    if (isCompared) this.compared++
    if (channel === 'unreliable') this.fingerprints.unreliable.add(packet)
    for (const path of record.notes?.format1?.unknownPaths ?? []) this.unknownPaths.add(`${type.name}.${path}`)
    if (isCompared && rule.mayRepeat && this.isRepeat(`${number} ${sequence}`, fingerprint)) {
      return void this.fingerprinter.leftOut.add(`repeats of ${type.name}`)
    }
    conversation.sequences[isCompared ? sequence : 'not compared'].push(packet)
  }

  private isRepeat(sender: string, { content, ids }: Fingerprint): boolean {
    const { size } = this.seen
    return this.seen.add(`${sender} ${content} ${ids.map(({ id }) => id)}`).size === size
  }

  private noteLogin(conversation: Conversation, fields: Fields | null): void {
    if (fields === null) return
    conversation.protocol ||= fields.numberOf('protocol_version') || null
    conversation.player ??= fields.textOf('player') || null
    const claims = fields.child('claims', fields.child('client'))
    for (const claim of this.rules.isStrict ? [] : ECHOED_CLAIMS) {
      const id = fields.textOf(claim, claims)
      if (id.length < SHORTEST_ECHO || id === MASKED || id.startsWith('*')) continue
      // The NUL keeps it apart from any ordinary text.
      for (const form of [id, id.toLowerCase()])
        this.fingerprinter.echoes.set(form, `\0${claim} ${conversation.player}`)
    }
  }

  private fingerprint(record: LayerRecord, { name, root, holdsChunks }: PacketRule): Fingerprint {
    const { fingerprinter } = this
    const fields = record.fields()
    if (fields !== null) fingerprinter.add(fields, ROOT, root, FIELDS)
    const sha256 = digestIfUnread(record)
    // The bytes alone decide whether a partly read packet is equal. Its fields only help to find its original.
    if (sha256 !== null) return { ...fingerprinter.take(), content: hashText(name + sha256), ids: [] }
    const { sender = 0, target = 0 } = record.header ?? {}
    fingerprinter.addValue(name, NO_RULE, NAME)
    if (sender !== 0 || target !== 0) fingerprinter.addValue([sender, target], NO_RULE, SUB_CLIENTS)
    const place = holdsChunks ? subjectOf(record) : undefined
    if (place === undefined) return fingerprinter.take()
    // A chunk resembles the chunk in the same place, however much it has changed.
    const total = hashText(name + place)
    return { ...fingerprinter.take(), total, left: total | 0, right: highOf(total) }
  }
}

const ABSENT_CONVERSATION = newConversation(null)

/** By player, then by order. A connection that is left over is paired with an empty one. */
export function pairConversations(transcripts: Both<Transcript>): Both<Conversation>[] {
  const inOrder = ({ conversations }: Transcript): Conversation[] =>
    [...conversations.values()].sort((first, second) => (first.number ?? 0) - (second.number ?? 0))
  const [first, second] = [inOrder(transcripts.a), inOrder(transcripts.b)]
  const byPlayer = new Map<string | null, Conversation[]>()
  for (const conversation of second.toReversed()) {
    const namesakes = byPlayer.get(conversation.player) ?? []
    byPlayer.set(conversation.player, namesakes)
    namesakes.push(conversation)
  }
  const partners = first.map(({ player }) => byPlayer.get(player)?.pop())
  const taken = new Set(partners)
  const rest = second.filter((conversation) => !taken.has(conversation)).reverse()
  return [
    ...first.map((a, index) => ({ a, b: partners[index] ?? rest.pop() ?? ABSENT_CONVERSATION })),
    ...rest.reverse().map((b) => ({ a: ABSENT_CONVERSATION, b })),
  ]
}
