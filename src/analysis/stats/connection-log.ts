import { showsBedrock } from '../../model/bedrock.ts'
import type { ConnectionView, SideView } from '../../model/connection.ts'
import type { ProxyReport } from '../../model/proxy-report.ts'
import type { LayerRecord } from '../../model/record.ts'
import { Flow } from './flow.ts'
import { Handshake } from './handshake.ts'
import { IcePaths } from './ice-paths.ts'
import type { Moment } from './moment.ts'
import type { StoredEnding } from './stored-ending.ts'
import { terminationIn, type SeenTermination } from './termination.ts'

/** An end that still sends batches this long after its refusal, Disconnect or Transfer has not left. */
const LEAVING_SECONDS = 5
const GAME_TERMINATIONS: readonly SeenTermination['kind'][] = ['disconnect', 'transfer', 'login_failed']

/** What happened on one connection. The log sees every record, whatever the filter. */
export class ConnectionLog {
  readonly flows: readonly [Flow, Flow]
  readonly handshake = new Handshake()
  last: Moment
  /** The filter has matched one of the connection's records. */
  matches = false
  isBedrock = false
  termination: SeenTermination | null = null
  /** Only in a copy made by -w. */
  storedEnding: StoredEnding | null = null
  /** Batches or DTLS records that could not be decrypted, and why the first could not. */
  undecrypted = 0
  undecryptedReason = ''
  /** Places where game packets were sent and cannot be read. */
  gaps = 0
  /** In a recording: the proxy's latest report. */
  proxy: (ProxyReport & { readonly moment: Moment }) | null = null
  /** Updated only until ICE has found a path. */
  icePaths: IcePaths | null = null
  raknetVersion: number | null = null
  /** The MTU of the first Open Connection Request 1, and of the last before any reply. */
  firstProbe = 0
  lastProbe = 0

  constructor(
    readonly connection: ConnectionView,
    readonly first: Moment,
  ) {
    this.flows = [new Flow(connection.sides[0]), new Flow(connection.sides[1])]
    this.last = first
  }

  /** Notes that a datagram or a signalling message has come from this end. */
  hear(sender: Flow, moment: Moment): void {
    this.last = sender.lastHeard = moment
    sender.unanswered++
    this.peerOf(sender).unanswered = 0
  }

  peerOf({ side }: Flow): Flow {
    return this.flows[1 - side.index]
  }

  follow(record: LayerRecord, { side }: Flow, moment: Moment): void {
    const { name } = record.type
    this.isBedrock ||= showsBedrock(record)
    this.followTermination(record, side, moment, this.handshake.follow(record, side, moment))
    if (name === 'open_connection_request_1') this.followProbe(record)
    else if (name === 'gap') this.gaps++
    const isIce = record.type.layer === 'signal' || record.type.layer === 'stun'
    if (isIce && this.handshake.isSeekingPath)
      (this.icePaths ??= new IcePaths(this.connection.sides)).follow(record, side)
  }

  followProxy(record: LayerRecord, moment: Moment): void {
    this.proxy = { ...(record.fields()?.object() as unknown as ProxyReport), moment }
  }

  private followTermination(record: LayerRecord, sender: SideView, moment: Moment, hasAdvanced: boolean): void {
    const { termination } = this
    const said = terminationIn(record)
    if (said !== null) {
      // Among the transport's records, the first termination counts. A game packet replaces it, since it gives a
      // reason, unless the packet is only the other end's reply to a kick or a Transfer.
      const isReply =
        termination !== null && termination.sender !== sender && GAME_TERMINATIONS.includes(termination.kind)
      if (termination === null || (record.type.layer === 'game' && !isReply))
        this.termination = { ...said, sender, moment }
    } else if (termination !== null && termination.kind !== 'closed' && termination.kind !== 'failed') {
      // A client that is refused may try again, with another RakNet version for instance.
      const isAdmitted = hasAdvanced && (termination.kind === 'refused' || termination.kind === 'login_failed')
      const staysOn = sender === termination.sender && moment.seconds - termination.moment.seconds > LEAVING_SECONDS
      if (isAdmitted || (staysOn && record.type.name === 'batch')) this.termination = null
    }
  }

  private followProbe(record: LayerRecord): void {
    this.raknetVersion = record.fields()?.numberOf('raknet_version') || null
    if (this.handshake.progress?.step.name !== record.type.name) return
    this.lastProbe = record.fields()?.numberOf('mtu') || 0
    this.firstProbe ||= this.lastProbe
  }
}
