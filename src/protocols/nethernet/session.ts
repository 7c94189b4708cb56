import type { Connection, Side } from '../../model/connection.ts'
import type { Direction } from '../../model/json.ts'
import type { FlowStage } from '../flows/flow-table.ts'
import type { DtlsState } from './dtls/dtls-state.ts'
import type { KeyWait } from './dtls/key-wait.ts'
import type { SctpAssociation } from './sctp/association.ts'

/** One end of a session. */
export interface SessionEnd {
  readonly session: WebRtcSession
  readonly side: Side
  /** Its ICE username fragment. */
  ufrag: string | null
}

/** One join, from its first signal, ICE check or DTLS hello to its end. */
export class WebRtcSession {
  readonly peers: readonly [SessionEnd, SessionEnd]
  /** Established once both ends have sent encrypted records, which a flood of spoofed datagrams does not achieve. */
  stage: FlowStage = 'candidate'
  isEnded = false
  /** The id that LAN signals give it, and the network ids of its peers. */
  signalIds: readonly [connection: string, first: string, second: string] | null = null
  /** Identifies the offer that HTTP carried. */
  offerDigest: string | null = null
  /** An ICE check was seen, so the sides now have ICE's endpoints instead of those of the signalling. */
  isChecked = false
  dtls: DtlsState | null = null
  keyWait: KeyWait | null = null
  association: SctpAssociation | null = null
  private rolesAreSure = false

  constructor(readonly connection: Connection) {
    const [first, second] = connection.sides
    this.peers = [
      { session: this, side: first, ufrag: null },
      { session: this, side: second, ufrag: null },
    ]
  }

  get isNetherNet(): boolean {
    return this.connection.transport === 'nethernet'
  }

  /** Sets client and server from the offer, the answer or a channel's opening. The first of these counts. */
  settleRoles(peer: SessionEnd, direction: Direction): void {
    if (!this.rolesAreSure) this.connection.assignRoles(peer.side, direction)
    this.rolesAreSure = true
  }

  /** Guesses client and server from ICE, in which both ends may claim control until a tie-breaker decides. */
  presumeRoles(peer: SessionEnd, direction: Direction): void {
    if (peer.side.direction === null) this.connection.assignRoles(peer.side, direction)
  }
}

export function otherPeer(peer: SessionEnd): SessionEnd {
  return peer.session.peers[1 - peer.side.index]
}
