import type { Connection, Side } from '../../model/connection.ts'
import type { DissectedRecord } from '../../model/record.ts'
import { farewellIn, type SeenFarewell } from './farewell.ts'
import { Flow } from './flow.ts'
import { Handshake } from './handshake.ts'
import type { Moment } from './moment.ts'
import { showsBedrock } from '../../model/shows-bedrock.ts'

/** An end that still sends batches this long after its refusal, Disconnect or Transfer has not left. */
const LEAVING_SECONDS = 5

/** What happened on one connection. It sees every record, whatever the filter. */
export class ConnectionLog {
  readonly flows: readonly [Flow, Flow]
  readonly handshake = new Handshake()
  last: Moment
  /** The filter has let one of its records through. */
  matches = false
  isBedrock = false
  farewell: SeenFarewell | null = null
  /** Batches or DTLS records that could not be decrypted, and why the first could not. */
  closed = 0
  closedBecause = ''
  /** Places where game packets were sent and cannot be read. */
  gaps = 0
  raknetVersion: number | null = null
  /** The MTU of the first Open Connection Request 1, and of the last before any reply. */
  firstProbe = 0
  lastProbe = 0

  constructor(
    readonly connection: Connection,
    readonly first: Moment,
  ) {
    this.flows = [new Flow(connection.sides[0]), new Flow(connection.sides[1])]
    this.last = first
  }

  /** A datagram, or a message of the signalling, has come from this end. */
  hear(sender: Flow, moment: Moment): void {
    this.last = sender.lastHeard = moment
    sender.unanswered++
    this.peerOf(sender).unanswered = 0
  }

  peerOf({ side }: Flow): Flow {
    return this.flows[1 - side.index]
  }

  follow(record: DissectedRecord, { side }: Flow, moment: Moment): void {
    const { name } = record.type
    this.isBedrock ||= showsBedrock(record)
    this.followFarewell(record, side, moment, this.handshake.follow(record, side, moment))
    if (name === 'open_connection_request_1') this.followProbe(record)
    else if (name === 'gap') this.gaps++
  }

  private followFarewell(record: DissectedRecord, sender: Side, moment: Moment, hasAdvanced: boolean): void {
    const { farewell } = this
    const said = farewellIn(record)
    if (said !== null) {
      // The game's last word says more than the transport's, of which the first counts.
      if (farewell === null || record.type.layer === 'game') this.farewell = { ...said, sender, moment }
    } else if (farewell !== null && farewell.kind !== 'closed' && farewell.kind !== 'failed') {
      // A client that is refused may try again, with another RakNet version for instance.
      const isAdmitted = hasAdvanced && (farewell.kind === 'refused' || farewell.kind === 'login_failed')
      const staysOn = sender === farewell.sender && moment.seconds - farewell.moment.seconds > LEAVING_SECONDS
      if (isAdmitted || (staysOn && record.type.name === 'batch')) this.farewell = null
    }
  }

  private followProbe(record: DissectedRecord): void {
    const tape = record.fields()
    this.raknetVersion = tape?.numberOf('raknet_version') || null
    if (this.handshake.progress?.step.name !== record.type.name) return
    this.lastProbe = tape?.numberOf('mtu') || 0
    this.firstProbe ||= this.lastProbe
  }
}
