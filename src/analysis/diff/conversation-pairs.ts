import type { Both } from './both.ts'
import { newConversation, type Conversation, type Transcript } from './transcript.ts'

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
