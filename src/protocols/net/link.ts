import { padded } from '../../support/bytes.ts'
import { findIp, NOT_IP, type LinkListener } from './ether-type.ts'
import { NET_PROBLEMS } from './problems.ts'
import { isPlainWifi, readRadiotap, readWifi } from './wifi.ts'

/** The numbers of tcpdump.org's list of link types, and those that some systems write in their place. */
const LINK = {
  null: 0,
  ethernet: 1,
  rawOnMostSystems: 12,
  rawOnOpenBsd: 14,
  raw: 101,
  wifi: 105,
  loop: 108,
  sll: 113,
  radiotap: 127,
  pktapOnMacOs: 149,
  ipv4: 228,
  ipv6: 229,
  nflog: 239,
  pktap: 258,
  sll2: 276,
} as const

/** AF_INET, and AF_INET6 on Linux, Windows, NetBSD, FreeBSD and macOS. */
const IP_FAMILIES: ReadonlySet<number> = new Set([2, 10, 23, 24, 28, 30])
const NFLOG_PAYLOAD = 9
const PKTAP_FIXED_BYTES = 12

/** Hands on the IP packets that one frame carries. */
export function readLink(linkType: number, bytes: Buffer, listener: LinkListener): void {
  if (linkType === LINK.pktap || linkType === LINK.pktapOnMacOs) readPktap(bytes, listener)
  else readPlainLink(linkType, bytes, listener)
}

function readPlainLink(linkType: number, bytes: Buffer, listener: LinkListener): void {
  switch (linkType) {
    case LINK.ethernet:
      // Windows' pktmon calls every frame Ethernet, also those of a Wi-Fi adapter.
      return isPlainWifi(bytes) ? readWifi(bytes, listener) : listener.ip(bytes, findIp(bytes, 12))
    case LINK.null:
    case LINK.loop:
      // An address family of four bytes, in either byte order. Some systems write a header that ends in an EtherType.
      return listener.ip(bytes, IP_FAMILIES.has(bytes[0] | bytes[3]) ? 4 : findIp(bytes, 2))
    case LINK.raw:
    case LINK.rawOnMostSystems:
    case LINK.rawOnOpenBsd:
    case LINK.ipv4:
    case LINK.ipv6:
      return listener.ip(bytes, 0)
    case LINK.sll:
      return listener.ip(bytes, findIp(bytes, 14))
    case LINK.sll2:
      return listener.ip(bytes, findIp(bytes, 0, 20))
    case LINK.nflog:
      return listener.ip(bytes, findIpInNflog(bytes))
    case LINK.wifi:
      return readWifi(bytes, listener)
    case LINK.radiotap:
      return readRadiotap(bytes, listener)
    default:
      return listener.unreadable(NET_PROBLEMS.linkType, `the frame has link type ${linkType}`)
  }
}

/** Header length (4), record type (4), the link type of what follows (4), and facts about the process. */
function readPktap(bytes: Buffer, listener: LinkListener): void {
  if (bytes.length < PKTAP_FIXED_BYTES) return listener.ip(bytes, NOT_IP)
  readPlainLink(bytes.readUInt32LE(8), bytes.subarray(bytes.readUInt32LE(0)), listener)
}

/** Family (1), version (1), group (2), then attributes: length (2), type (2), and a value padded to four bytes. */
function findIpInNflog(bytes: Buffer): number {
  // Attributes are in the byte order of the machine that logged them. The first has a type below 256.
  const isLittleEndian = bytes[7] === 0
  const u16 = (at: number): number => (isLittleEndian ? bytes.readUInt16LE(at) : bytes.readUInt16BE(at))
  for (let at = 4; at + 4 <= bytes.length && u16(at) >= 4; at += padded(u16(at))) {
    if (u16(at + 2) === NFLOG_PAYLOAD) return at + 4
  }
  // If the capture cut the frame, the packet lay beyond it.
  return bytes.length
}
