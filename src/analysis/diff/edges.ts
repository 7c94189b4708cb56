// Runs never start and stop at the same moment. This decides which packets at the start or end of one run the other may lack.
import { NO_PARTNER } from './align/stretch.ts'
import type { AlignedPair } from './alignment.ts'
import type { Conversation, Sequence } from './conversation.ts'
import { otherSide, type Both, type Which } from './difference.ts'
import type { Transcript } from './transcript.ts'

const firstSendings = new WeakMap<Transcript, Map<number, number>>()

export class Edges {
  /** The last packet of each side that has an equal partner, apart from the one that matched `until`. */
  private readonly lastEqual = { a: -1, b: -1 }

  constructor(
    private readonly transcripts: Both<Transcript>,
    private readonly conversations: Both<Conversation>,
    private readonly sequence: Sequence,
    private readonly margin: number,
  ) {}

  noteEqual({ a, b }: AlignedPair): void {
    if (a === this.conversations.a.cut?.packet) return
    this.lastEqual.a = Math.max(this.lastEqual.a, a)
    this.lastEqual.b = Math.max(this.lastEqual.b, b)
  }

  /** Whether the timing of the runs explains a packet that is on one side only, or two packets that are unrelated. */
  excuses(step: AlignedPair): boolean {
    if (step.a === NO_PARTNER) return this.isAtEdge('b', step.b)
    if (step.b === NO_PARTNER) return this.isAtEdge('a', step.a)
    const { a, b } = this.transcripts
    const request = a.answers.get(step.a)?.request
    const mayBeUnrelated =
      a.ruleOf(step.a).isUnordered && (request === undefined || request !== b.answers.get(step.b)?.request)
    return mayBeUnrelated && this.isAtEdge('a', step.a) && this.isAtEdge('b', step.b)
  }

  private isAtEdge(which: Which, packet: number): boolean {
    const { margin } = this
    const [transcript, own] = [this.transcripts[which], this.conversations[which]]
    const other = this.conversations[otherSide(which)]
    const { name } = transcript.ruleOf(packet)
    if (name === 'disconnect' || packet === own.cut?.packet) return false
    const content = transcript.table.content(packet)
    // The other run may have sent it just after its own match of `until`.
    if (packet > this.lastEqual[which] && other.cut?.later.has(other.cut.sequence === this.sequence ? content : name))
      return true
    if (margin === 0 || !(own.seconds > 2 * margin && other.seconds > 2 * margin)) return false
    const time = transcript.table.seconds(packet)
    if (time >= own.end - margin) return true
    // In the other run, the server may have sent this chat line to the other players before this one had joined.
    const isEarlyChat = name === 'text' && this.sequence === 's2c' && time <= own.firstChat + margin
    return isEarlyChat && (firstSendingsIn(this.transcripts[otherSide(which)]).get(content) ?? NaN) < other.firstChat
  }
}

/** When the server first sent each chat line, to anyone. */
function firstSendingsIn(transcript: Transcript): Map<number, number> {
  const times = firstSendings.get(transcript) ?? new Map<number, number>()
  if (firstSendings.has(transcript)) return times
  for (const { sequences } of transcript.conversations.values()) {
    for (const packet of sequences.s2c.all().filter((other) => transcript.ruleOf(other).name === 'text')) {
      const content = transcript.table.content(packet)
      times.set(content, Math.min(times.get(content) ?? Infinity, transcript.table.seconds(packet)))
    }
  }
  firstSendings.set(transcript, times)
  return times
}
