import { LIMITS } from '../../support/limits.ts'
import { digestIfUnread } from '../../model/json-record.ts'
import type { Direction, JsonRecord, Value } from '../../model/json.ts'
import type { DissectedRecord } from '../../model/record.ts'
import type { Tape } from '../../model/tape.ts'
import { ROOT } from '../../model/fields.ts'
import { Trouble } from '../../support/trouble.ts'
import { Fingerprinter } from './prints/fingerprinter.ts'
import { hashText } from './prints/hash.ts'
import { PrintTable } from './prints/print-table.ts'
import { Rule, type PacketRule, type Rules } from './rules/rules.ts'

/** The packets of a connection that are aligned with each other. The unnamed ends serve where roles are not known. */
export const LANES = ['c2s', 's2c', 'first end', 'second end', 'not compared'] as const
export type Lane = (typeof LANES)[number]

/** One connection. A packet is its place among the side's game packets. */
export interface Conversation {
  readonly number: number | null
  readonly lanes: Readonly<Record<Lane, number[]>>
  player: string | null
  protocol: Value | undefined
  firstEnd: string | null
}

/** What is compared of a packet. */
export type Body = Pick<JsonRecord, 'fields' | 'sender' | 'target' | 'sha256'>

const NO_RULE = new Rule()
const [FIELDS, NAME, SUB_CLIENTS] = [1, 2, 3]

export function newConversation(number: number | null): Conversation {
  const lanes = Object.fromEntries(LANES.map((lane): [Lane, number[]] => [lane, []])) as Conversation['lanes']
  return { number, lanes, player: null, protocol: undefined, firstEnd: null }
}

/** What one side said, as hashes. */
export class Transcript {
  /** The rule of each game packet, compared or not. */
  readonly packets: PacketRule[] = []
  readonly prints = new PrintTable()
  readonly conversations = new Map<number | null, Conversation>()
  readonly fingerprinter = new Fingerprinter()
  /** How many packets the filter and the rules have let through. */
  compared = 0

  constructor(private readonly rules: Rules) {}

  /** `isSelected` is what the filter said. */
  addLive(record: DissectedRecord, isSelected: boolean): void {
    const { side, origin, header } = record
    const conversation = this.conversation(side?.connection.number ?? null)
    if (record.type.name === 'login') noteLogin(conversation, record.fields()?.object())
    const rule = this.admit(record.type.name, conversation, side?.direction ?? null, origin.source.text, isSelected)
    if (rule === null) return
    const tape = record.fields()
    if (tape !== null) this.fingerprinter.addRow(tape as Tape, ROOT, rule.root, FIELDS)
    this.finish(rule, origin.stamp.number, record.channel === 'unreliable', header ?? {}, digestIfUnread(record))
  }

  addPlain(record: JsonRecord, isSelected: boolean): void {
    const conversation = this.conversation(record.connection)
    if (record.name === 'login') noteLogin(conversation, record.fields)
    const rule = this.admit(record.name, conversation, record.direction, record.source, isSelected)
    if (rule === null) return
    if (record.fields !== null) this.fingerprinter.addValue(record.fields, rule.root, FIELDS)
    this.finish(rule, record.frame, record.channel === 'unreliable', record, record.sha256 ?? null)
  }

  private conversation(number: number | null): Conversation {
    let conversation = this.conversations.get(number)
    if (conversation === undefined) this.conversations.set(number, (conversation = newConversation(number)))
    return conversation
  }

  /** Puts the packet in its lane. Null if it needs no fingerprint. */
  private admit(
    name: string,
    conversation: Conversation,
    direction: Direction | null,
    source: string | null,
    isSelected: boolean,
  ): PacketRule | null {
    if (this.packets.length + this.prints.idCount >= LIMITS.comparedPackets) {
      throw new Trouble(`it holds more game packets and ids than the limit of ${LIMITS.comparedPackets}`)
    }
    const rule = this.rules.of(name)
    const packet = this.packets.push(rule) - 1
    const { leftOutAs } = rule.root
    if (leftOutAs !== null) this.fingerprinter.leftOut.add(leftOutAs)
    let lane: Lane = direction ?? ((conversation.firstEnd ??= source) === source ? 'first end' : 'second end')
    if (leftOutAs !== null || !isSelected) {
      if (!rule.isIntroduction) return null
      lane = 'not compared'
    } else this.compared++
    conversation.lanes[lane].push(packet)
    return rule
  }

  private finish(
    { name }: PacketRule,
    frame: number,
    isUnreliable: boolean,
    { sender = 0, target = 0 }: Pick<Body, 'sender' | 'target'>,
    sha256: string | null,
  ): void {
    const { fingerprinter } = this
    if (sha256 !== null) {
      // Its bytes alone decide whether it is equal. Its fields only help to find what it was changed from.
      const print = { ...fingerprinter.take(), content: hashText(name + sha256), ids: [] }
      return this.prints.set(this.packets.length - 1, frame, isUnreliable, print)
    }
    fingerprinter.addValue(name, NO_RULE, NAME)
    if (sender !== 0 || target !== 0) fingerprinter.addValue([sender, target], NO_RULE, SUB_CLIENTS)
    this.prints.set(this.packets.length - 1, frame, isUnreliable, fingerprinter.take())
  }
}

function noteLogin(conversation: Conversation, fields: Body['fields'] | undefined): void {
  conversation.protocol ??= fields?.protocol_version
  if (typeof fields?.player === 'string') conversation.player ??= fields.player
}
