// One IP packet in every wrapping, built from tcpdump.org's descriptions of the link types.
import { ipPacket, UDP, udpDatagram } from '../../helpers/frames.ts'

export const [CLIENT, SERVER] = ['10.0.0.1:5000', '10.0.0.2:19132']
export const [CLIENT6, SERVER6] = ['[fd00::1]:5000', '[fd00:77::2]:19133']
export const PAYLOAD = Buffer.from('a payload')
export const V4 = ipPacket(CLIENT, SERVER, UDP, udpDatagram(CLIENT, SERVER, PAYLOAD))
export const V6 = ipPacket(CLIENT6, SERVER6, UDP, udpDatagram(CLIENT6, SERVER6, PAYLOAD))

/** Joins buffers and hex. */
export function bytes(...parts: (string | Buffer)[]): Buffer {
  return Buffer.concat(
    parts.map((part) => (Buffer.isBuffer(part) ? part : Buffer.from(part.replaceAll(' ', ''), 'hex'))),
  )
}

const MAC = '020000000001'
const MACS = `020000000002 ${MAC}`
export const SNAP = 'aaaa03000000 0800'
/** What follows the kind and flags of an 802.11 header: duration, three addresses and a sequence number. */
export const WIFI = `0000 ${MACS} ${MAC} 1000`
export const SUBFRAME = bytes(MACS, '002d', SNAP, V4)
const FCS = 'deadbeef'

/** Name, link type and frame. tshark finds the same datagram in each. */
export const LINKS: [string, number, Buffer][] = [
  ['Ethernet with padding', 1, bytes(MACS, '0800', V4, Buffer.alloc(9))],
  ['Ethernet to an address that starts like Wi-Fi', 1, bytes('080027000002', MAC, '0800', V4)],
  ['VLAN', 1, bytes(MACS, '8100 0005 86dd', V6)],
  ['QinQ', 1, bytes(MACS, '88a8 0005 8100 0006 0800', V4)],
  ['old QinQ', 1, bytes(MACS, '9100 0005 8100 0006 0800', V4)],
  ['PPPoE', 1, bytes(MACS, '8864 1100 0001 0027 0021', V4)],
  ['PPPoE in a VLAN, with a short protocol', 1, bytes(MACS, '8100 0007 8864 1100 0001 003a 57', V6)],
  ['802.3 with SNAP', 1, bytes(MACS, '002d', SNAP, V4)],
  [
    "PCAPdroid's trailer",
    1,
    bytes(Buffer.alloc(12), '0800', V4, '000000 01072021 00002710', Buffer.alloc(20, 'a'), FCS),
  ],
  ['NULL, little-endian', 0, bytes('02000000', V4)],
  ['NULL, big-endian', 0, bytes('0000001e', V6)],
  ['NULL on Windows', 0, bytes('18000000', V6)],
  ['NULL with an EtherType', 0, bytes('0f000800', V4)],
  ['LOOP', 108, bytes('00000002', V4)],
  ['RAW as 12', 12, V4],
  ['RAW as 14', 14, V6],
  ['RAW', 101, V6],
  ['IPV4', 228, V4],
  ['IPV6', 229, V6],
  ['SLL', 113, bytes('0000 0001 0006', MAC, '0000 0800', V4)],
  ['SLL with a VLAN', 113, bytes('0000 0001 0006', MAC, '0000 8100 0005 0800', V4)],
  ['SLL2', 276, bytes('86dd 0000 00000002 0001 04 06', MAC, '0000', V6)],
  ['PKTAP around Ethernet', 258, bytes('6c000000 01000000 01000000', Buffer.alloc(96), MACS, '0800', V4)],
  ['PKTAP around RAW', 258, bytes('6c000000 01000000 0c000000', Buffer.alloc(96), V6)],
  ['NFLOG', 239, bytes('02000001 0800 0100 08000100 0500 0a00 00000000 2900 0900', V4, '000000')],
  ['802.11', 105, bytes('0801', WIFI, SNAP, V4)],
  ['802.11 with QoS', 105, bytes('8802', WIFI, '0000', SNAP, V4)],
  ['802.11 with four addresses and HT control', 105, bytes('8883', WIFI, MAC, '0000 00000000', SNAP, V4)],
  ['802.11 with an A-MSDU', 105, bytes('8801', WIFI, '8000', SUBFRAME)],
  ['radiotap', 127, bytes('0000 0800 00000000', '0801', WIFI, SNAP, V4)],
  ['radiotap with padding and FCS', 127, bytes('0000 0900 02000000 30', '8801', WIFI, '0000 0000', SNAP, V4, FCS)],
  [
    'radiotap with a timer',
    127,
    bytes('0000 1900 03000080 00000000 40404040', '40'.repeat(8), '00 0801', WIFI, SNAP, V4),
  ],
]

/** tshark does not read these, or not with its default settings. */
export const ODD_LINKS: [string, number, Buffer][] = [
  ['NFLOG from a big-endian machine', 239, bytes('02000001 0008 0001 08000100 0029 0009', V4, '000000')],
  ['Wi-Fi that pktmon calls Ethernet', 1, bytes('8801', WIFI, '0000', SNAP, V4)],
  ['Wi-Fi that is decrypted but still flagged', 1, bytes('0842', WIFI, SNAP, V4)],
  ['Wi-Fi that is decrypted but keeps its cipher header', 105, bytes('8842', WIFI, '0000 0100002000000000', SNAP, V4)],
]

/** The IP packet that carries bytes `start` to `end` of an IP payload. */
export function fragment(version: 4 | 6, id: number, payload: Buffer, start: number, end: number, protocol = UDP) {
  const piece = payload.subarray(start, end)
  const more = end < payload.length
  if (version === 4) {
    const packet = ipPacket(CLIENT, SERVER, protocol, piece)
    packet.writeUInt16BE(id, 4)
    packet.writeUInt16BE((more ? 0x2000 : 0) | (start / 8), 6)
    return packet
  }
  const header = Buffer.of(protocol, 0, 0, 0, 0, 0, 0, 0)
  header.writeUInt16BE(start | Number(more), 2)
  header.writeUInt32BE(id, 4)
  return ipPacket(CLIENT6, SERVER6, 44, bytes(header, piece))
}
