import type { TransportContext } from '../../records/recorder.ts'
import type { Datagram, Stamp, TcpSegment } from '../../model/origin.ts'
import { UnreadableLog } from '../flows/loss.ts'
import type { KeyStore } from '../keys/key-store.ts'
import { DiscoveryDissector } from './discovery/discovery-dissector.ts'
import { DtlsDissector } from './dtls/dtls-dissector.ts'
import { PathTable, type PathDatagram } from './path-table.ts'
import { SctpAssociation } from './sctp/association.ts'
import { SessionTable } from './session-table.ts'
import { HttpDissector } from './signal/http-dissector.ts'
import { HttpExchange } from './signal/http-exchange.ts'
import { SignalDissector } from './signal/signal-dissector.ts'
import { StunDissector } from './stun/stun-dissector.ts'
import { TurnDissector } from './stun/turn-dissector.ts'
import type { RecordType } from '../../model/record.ts'
import { DISCOVERY_TYPES } from './discovery/records.ts'
import { DTLS_TYPES } from './dtls/records.ts'
import { SCTP_TYPES } from './sctp/records.ts'
import { HTTP_TYPES } from './signal/http-records.ts'
import { SIGNAL_TYPES } from './signal/records.ts'
import { STUN_TYPES } from './stun/records.ts'

/**
 *     signalling:  LAN discovery over UDP, or HTTP over TCP
 *     game:        UDP > [TURN] > DTLS > SCTP > data channel > fragment byte > batch
 */
export class NetherNetDissector {
  private readonly sessions: SessionTable
  private readonly discovery: DiscoveryDissector
  private readonly http: HttpDissector
  private readonly stun: StunDissector
  private readonly turn: TurnDissector
  private readonly dtls: DtlsDissector

  constructor(
    private readonly context: TransportContext,
    keys: KeyStore,
    unreadable: UnreadableLog = new UnreadableLog(),
  ) {
    const { recorder } = context
    const sessions = (this.sessions = new SessionTable(context))
    const signals = new SignalDissector(recorder, sessions)
    const checkedPaths = new PathTable()
    this.discovery = new DiscoveryDissector(recorder, signals)
    this.http = new HttpDissector(context.held, () => new HttpExchange(recorder, sessions, signals))
    this.stun = new StunDissector(recorder, sessions, checkedPaths)
    this.turn = new TurnDissector(recorder, this.stun, checkedPaths, (packet) => this.webRtc(packet))
    this.dtls = new DtlsDissector(recorder, context.held, keys, sessions, checkedPaths, (origin, sender, bytes) => {
      const association = (sender.session.association ??= new SctpAssociation(
        context,
        unreadable,
        sessions,
        sender.session,
      ))
      association.packet(origin, sender, bytes)
    })
  }

  /** Returns false, and emits nothing, for a datagram of some other protocol. */
  datagram(datagram: Datagram): boolean {
    this.sessions.advance(datagram.stamp)
    if (!(this.turn.dissect(datagram) || this.webRtc(datagram) || this.discovery.dissect(datagram))) return false
    this.context.held.relieve(datagram.stamp)
    return true
  }

  segment(segment: TcpSegment): void {
    this.sessions.advance(segment.stamp)
    this.http.segment(segment)
    this.context.held.relieve(segment.stamp)
  }

  retry(now: number): void {
    this.dtls.retry(now)
  }

  end(stamp: Stamp): void {
    this.http.end(stamp)
    this.sessions.endAll(stamp)
  }

  private webRtc(packet: PathDatagram): boolean {
    return this.stun.dissect(packet) !== null || this.dtls.dissect(packet)
  }
}

export const NETHERNET_TYPES: readonly RecordType[] = [
  ...DISCOVERY_TYPES,
  ...HTTP_TYPES,
  ...SIGNAL_TYPES,
  ...STUN_TYPES,
  ...DTLS_TYPES,
  ...SCTP_TYPES,
]
