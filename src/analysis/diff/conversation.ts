import type { Both } from './difference.ts'
import { Exchanges } from './exchanges.ts'
import { IntList } from './int-list.ts'
import { Tally } from './shape.ts'
import { SentWorld } from './world.ts'

/** The sequences of a connection's packets that are aligned separately. The two ends serve where roles are unknown. */
export const SEQUENCES = ['c2s', 's2c', 'first end', 'second end', 'not compared'] as const
export type Sequence = (typeof SEQUENCES)[number]

/** Where `until` ended the comparison of a connection, and what came just after. */
export interface Cut {
  readonly packet: number
  readonly sequence: Sequence
  /** Content hashes in the sequence of the cut, and packet names in the other. */
  readonly later: Set<number | string>
  laterCount: number
}

/** One connection of one side. A packet is given by its index among the side's game packets. */
export class Conversation {
  readonly sequences = Object.fromEntries(SEQUENCES.map((name) => [name, new IntList()])) as Record<Sequence, IntList>
  /** For each sequence, the packets that are compared by shape. */
  readonly shapes = new Map<Sequence, Tally>(SEQUENCES.map((sequence) => [sequence, new Tally(0)]))
  readonly world = new SentWorld()
  readonly exchanges = new Exchanges()
  /** For the hash of each entity id, the hash of the entity's type or of the player's name. */
  readonly entityNames = new Map<number, number>()
  /** How many entities of each type were added. */
  readonly entityCounts = new Map<string, number>()
  player: string | null = null
  protocol: number | null = null
  firstEnd: string | null = null
  cut: Cut | null = null
  /** A Disconnect has been sent, so the receiver drops whatever follows. */
  isClosed = false
  /** The times of its first and last packets, and of the first chat line that the player got, in seconds. */
  start = NaN
  end = NaN
  firstChat = NaN

  constructor(readonly number: number | null) {}

  /** The packets of all its sequences. */
  *packets(): Generator<number> {
    for (const sequence of Object.values(this.sequences)) yield* sequence.all()
  }

  get seconds(): number {
    return this.end - this.start
  }
}

/** By player, then by order. A connection that is left over is paired with an empty one. */
export function pairConversations(sides: Both<Iterable<Conversation>>): Both<Conversation>[] {
  const [first, second] = [sides.a, sides.b].map((side) => [...side].sort((a, b) => (a.number ?? 0) - (b.number ?? 0)))
  const byPlayer = new Map<string | null, Conversation[]>()
  for (const conversation of second.toReversed()) {
    const namesakes = byPlayer.get(conversation.player) ?? []
    byPlayer.set(conversation.player, namesakes)
    namesakes.push(conversation)
  }
  const partners = first.map(({ player }) => byPlayer.get(player)?.pop())
  const taken = new Set(partners)
  const rest = second.filter((conversation) => !taken.has(conversation)).reverse()
  const absent = new Conversation(null)
  return [
    ...first.map((a, index) => ({ a, b: partners[index] ?? rest.pop() ?? absent })),
    ...rest.reverse().map((b) => ({ a: absent, b })),
  ]
}
