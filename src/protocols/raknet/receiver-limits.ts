// Limits at which a peer or the network silently drops packets: the cookie, the size and number of splits, and the MTU.
import type { Fields } from '../../model/field.ts'
import type { RecordBuilder } from '../../records/recorder.ts'
import type { RakNetFrame } from './frame-set.ts'
import { COOKIE, IP_AND_UDP_HEADERS, MTU, REPLY_1, REQUEST_1, REQUEST_2, type OfflineLayout } from './offline.ts'
import { RAKNET_PROBLEMS } from './problems.ts'

/** The most that a server accepts from a client. Clients have no such limits. */
const GO_RAKNET = { pieces: 512, splits: 16 }
const RAKLIB = { pieces: 128, splits: 4 }
/** No implementation agrees to less, so a smaller MTU is a protection proxy's decoy. */
const SMALLEST_MTU = 400
const REMEMBERED_COOKIES = 16

/** Checks one connection. A rule reports nothing if missing datagrams could explain what it sees. */
export class ReceiverLimits {
  private cookies: { readonly value: number; readonly frame: number }[] = []
  /** The size of the latest Request 1, and how many of that size the capture shows no reply to. */
  private probe = 0
  private unanswered = 0
  /** How many pieces each of the client's unfinished splits lacks, by its id. */
  private splits: Map<number, number> | null = null
  private hasLostCount = false
  private readonly wasOverMtu = [false, false]

  /** Takes a handshake message that was read whole. */
  handshake(record: RecordBuilder, layout: OfflineLayout, fields: Fields): void {
    const value = fields.numberOf(COOKIE.name)
    if (layout === REQUEST_1) {
      const size = fields.numberOf(MTU.name)
      this.unanswered = size === this.probe ? this.unanswered + 1 : 1
      this.probe = size
    } else if (layout === REPLY_1) {
      this.unanswered = Math.max(0, this.unanswered - 1)
      this.cookies = [{ value, frame: record.origin.stamp.number }, ...this.cookies].slice(0, REMEMBERED_COOKIES)
    } else if (layout === REQUEST_2 && this.unanswered === 0 && this.cookies.length > 0) {
      if (this.cookies.some((given) => given.value === value || Number.isNaN(given.value))) return
      const [given] = this.cookies
      const sent = Number.isNaN(value) ? 'has no cookie' : `has the cookie ${value}`
      const message = `${sent}, but Reply 1 in frame ${given.frame} gave ${given.value}; the server drops the request without an answer`
      record.report(RAKNET_PROBLEMS.wrongCookie, message, undefined, COOKIE.name)
    }
  }

  /** Takes a frame set's new frames. `hasAllDatagrams` says that the capture lacks none of this side's so far. */
  frameSet(record: RecordBuilder, frames: readonly RakNetFrame[], hasAllDatagrams: boolean): void {
    const { side, length } = record
    if (side === null) return
    const mtu = side.connection.mtu ?? 0
    if (mtu >= SMALLEST_MTU && length > mtu - IP_AND_UDP_HEADERS && !this.wasOverMtu[side.index]) {
      this.wasOverMtu[side.index] = true
      const message = `is the first datagram from this end above the ${mtu - IP_AND_UDP_HEADERS} bytes that the agreed MTU of ${mtu} allows (${length}); the path may drop it, and every resend of it`
      record.report(RAKNET_PROBLEMS.overMtu, message)
    }
    if (side.direction !== 'c2s') return
    this.hasLostCount ||= !hasAllDatagrams
    for (const { split } of frames) {
      if (split?.index === 0 && split.count > RAKLIB.pieces) {
        const message = `starts a split of ${split.count} pieces; ${whoDrops('pieces', split.count)}`
        record.report(RAKNET_PROBLEMS.splitPieces, message)
      }
      if (split !== null && !this.hasLostCount) this.countPiece(record, split.id, split.count)
    }
  }

  private countPiece(record: RecordBuilder, id: number, pieces: number): void {
    const splits = (this.splits ??= new Map<number, number>())
    const isNew = !splits.has(id)
    const lacking = (splits.get(id) ?? pieces) - 1
    if (lacking === 0) splits.delete(id)
    else if (!isNew || splits.size <= GO_RAKNET.splits) splits.set(id, lacking)
    else return
    if (!isNew || lacking === 0 || (splits.size !== RAKLIB.splits + 1 && splits.size !== GO_RAKNET.splits + 1)) return
    const message = `starts a split that makes ${splits.size} unfinished at once; ${whoDrops('splits', splits.size)}`
    record.report(RAKNET_PROBLEMS.splitsAtOnce, message)
  }
}

function whoDrops(limit: 'pieces' | 'splits', reached: number): string {
  return reached > GO_RAKNET[limit]
    ? `servers on go-raknet drop the client above ${GO_RAKNET[limit]}, and those on RakLib above ${RAKLIB[limit]}`
    : `servers on RakLib drop the client above ${RAKLIB[limit]}`
}
