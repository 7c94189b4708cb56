// Packets of the join that have their place before or after another, as rows of data.
import type { ProblemKind } from '../model/problem.ts'
import { isWithin, parseInterval } from '../protocols/game/schema/bounds.ts'
import { firstPlayerOnly, frameOf, isFromServer, type SessionRule } from './rule.ts'

const OUT_OF_ORDER: ProblemKind = {
  code: 'session.join_order',
  severity: 'warning',
  meaning: 'A packet of the join comes before the packet that it needs, or comes twice',
  cause: "A proxy passes on a second server's join, or the server was written for an older version",
  evidence: "The client ignores the packet: ViaBedrock's JoinPackets and ResourcePackPackets",
}

export interface OrderRow {
  readonly packet: string
  /** The packet must come after this other packet. Without it, the packet must come only once. */
  readonly after?: string
  readonly protocols: string
}

export const ORDER_ROWS: readonly OrderRow[] = [
  { packet: 'resource_packs_info', protocols: '1..' },
  { packet: 'resource_pack_stack', after: 'resource_packs_info', protocols: '1..' },
  { packet: 'available_entity_identifiers', after: 'start_game', protocols: '1..' },
]

export const JOIN_ORDER_RULE: SessionRule = {
  problems: [OUT_OF_ORDER],
  packets: ['login', ...ORDER_ROWS.flatMap(({ packet, after }) => [packet, after ?? packet])],
  create: firstPlayerOnly((game) => {
    const firstFrames = new Map<string, number>()
    return {
      see(record) {
        const { name } = record.type
        const isJudged = isFromServer(record) && game.hasSeenAll && firstFrames.has('login')
        for (const { packet, after, protocols } of isJudged ? ORDER_ROWS : []) {
          if (packet !== name || !isWithin(game.connection.protocol ?? 0, parseInterval(protocols))) continue
          if (after === undefined ? !firstFrames.has(name) : firstFrames.has(after)) continue
          const fault = after ? `comes before any ${after}` : `came already in frame ${firstFrames.get(name)}`
          record.report(OUT_OF_ORDER, `${name} ${fault}; the client ignores it`)
        }
        if (!firstFrames.has(name)) firstFrames.set(name, frameOf(record))
      },
    }
  }),
}
