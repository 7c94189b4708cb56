import { NO_ORIGIN, type Datagram, type Frame, type Stamp, type TcpSegment } from '../../model/origin.ts'
import { COMMON_PROBLEMS, problem, type ProblemKind } from '../../model/problem.ts'
import type { Recorder } from '../../records/recorder.ts'
import type { MemoryBudget } from '../../support/memory-budget.ts'
import type { UnreadableLog } from '../flows/loss.ts'
import { NOT_IP, type LinkListener } from './ether-type.ts'
import { addressesOf, Flows } from './flows.ts'
import { IpReassembler } from './fragments.ts'
import { mayLeadToPorts, readIp, skipExtensions, startsLikeIp, TCP, UDP, type IpPacket } from './ip.ts'
import { readLink } from './link.ts'
import { NET_PROBLEMS } from './problems.ts'
import { readTcp } from './tcp.ts'
import { UDP_HEADER, UdpDissector } from './udp.ts'

interface NetworkListener {
  datagram(datagram: Datagram): void
  segment(segment: TcpSegment): void
}

/** A frame that is cut shorter than this may have lost the header that says what it carries. */
const SHORTEST_ETHERNET = 60

/** Takes frames down to UDP datagrams and TCP segments. Checksums are ignored: offloading leaves most of them wrong. */
export class NetworkDissector {
  private readonly flows = new Flows()
  private readonly udp: UdpDissector
  private readonly fragments: IpReassembler
  private readonly linkListener: LinkListener = {
    ip: (bytes, start) => this.ip(bytes, start),
    unreadable: (kind, message) => this.report(kind, message),
  }
  /** The frame being read, and how many of its bytes the capture lacks. */
  private stamp: Stamp = NO_ORIGIN.stamp
  private cutOff = 0

  constructor(
    private readonly recorder: Recorder,
    held: MemoryBudget,
    private readonly unreadable: UnreadableLog,
    private readonly listener: NetworkListener,
  ) {
    this.udp = new UdpDissector(recorder, this.flows, unreadable)
    this.fragments = new IpReassembler(held, (packet, kind, message) => this.lost(packet, kind, message))
  }

  frame({ stamp, linkType, bytes }: Frame): void {
    this.stamp = stamp
    this.cutOff = stamp.length - bytes.length
    this.fragments.expire(stamp)
    readLink(linkType, bytes, this.linkListener)
  }

  end(): void {
    this.fragments.end()
  }

  private ip(bytes: Buffer, start: number): void {
    const packet = start === NOT_IP ? null : readIp(bytes, start, this.cutOff)
    if (packet !== null) this.payload(packet)
    else if (this.cutOff > 0 && (start !== NOT_IP || bytes.length < SHORTEST_ETHERNET)) this.reportCut()
    else if (startsLikeIp(bytes, start)) this.report(NET_PROBLEMS.length, 'an IP header is shorter than its fixed part')
  }

  private payload(packet: IpPacket): void {
    if (packet.protocol !== UDP) skipExtensions(packet)
    if (!mayLeadToPorts(packet.protocol)) return
    if (packet.fragment !== null && packet.length >= 0) {
      const whole = this.fragments.add(packet, packet.fragment, this.stamp)
      if (whole !== null) this.reassembled(whole)
    } else if (packet.protocol === TCP) {
      const segment = readTcp(packet, this.stamp, this.flows)
      if (segment !== null) this.listener.segment(segment)
    } else if (hasUdpHeader(packet)) {
      this.listener.datagram(this.udp.datagram(packet, this.stamp))
    } else if (packet.cutOff > 0 && packet.length >= UDP_HEADER) {
      this.reportCut()
    } else {
      this.report(NET_PROBLEMS.length, `an IP packet ${between(packet)} ends within its headers`)
    }
  }

  private reassembled(packet: IpPacket): void {
    skipExtensions(packet)
    // No stack takes fragments inside fragments, and following them would have no end.
    if (packet.fragment === null) this.payload(packet)
    else this.report(NET_PROBLEMS.fragments, `IP fragments ${between(packet)} hold another fragment`)
  }

  private lost(packet: IpPacket, kind: ProblemKind, message: string): void {
    skipExtensions(packet)
    if (hasUdpHeader(packet)) return this.udp.unfinished(packet, this.stamp, kind, message)
    if (packet.protocol !== TCP) this.unreadable.add(packet.frames?.at(-1) ?? this.stamp.number, addressesOf(packet))
    this.report(kind, `${message} (${between(packet)})`)
  }

  private reportCut(): void {
    this.unreadable.add(this.stamp.number, null)
    this.report(COMMON_PROBLEMS.cut, 'the capture cuts the frame off within its headers')
  }

  /** Logs a problem of a frame that gives no record. */
  private report(kind: ProblemKind, message: string): void {
    this.recorder.problems.add(problem(kind, message), this.stamp.number)
  }
}

function hasUdpHeader({ protocol, bytes, start, length }: IpPacket): boolean {
  return protocol === UDP && length >= UDP_HEADER && start + UDP_HEADER <= bytes.length
}

function between(packet: IpPacket): string {
  return `from ${addressesOf(packet).join(' to ')}`
}
