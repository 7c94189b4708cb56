import { padded } from '../../support/bytes.ts'
import { findIp, isSnap, NOT_IP, SNAP_BYTES, u16, type LinkListener } from './ether-type.ts'
import { NET_PROBLEMS } from './problems.ts'

// An 802.11 data frame: kind (1), flags (1), duration (2), three addresses (18), sequence (2), then perhaps
// a fourth address (6), QoS control (2) and HT control (4).
const SHORTEST_HEADER = 24
const KIND = { data: 0x08, qos: 0x80, subtypesWithData: 0xb0 } as const
const FLAG = { fourAddresses: 0x03, protected: 0x40, htControl: 0x80 } as const
const QOS_AGGREGATE = 0x80
const CIPHER_HEADER = 8
const SUBFRAME_HEADER = 14
/** The size of the shortest frame that has room for the LLC, IPv4 and UDP headers. */
const SHORTEST_WITH_UDP = SHORTEST_HEADER + 8 + 20 + 8

const RADIOTAP_PRESENT = { timer: 0x01, flags: 0x02, moreWords: 0x80 } as const
const RADIOTAP_BAD_CHECKSUM = 0x40

/** Version (1), padding (1), length (2), words whose bits say which fields follow, then the fields, each aligned. */
export function readRadiotap(bytes: Buffer, listener: LinkListener): void {
  let at = 8
  while (bytes[at - 1] & RADIOTAP_PRESENT.moreWords) at += 4
  if (bytes[4] & RADIOTAP_PRESENT.timer) at = ((at + 7) & ~7) + 8
  // The radio garbled such a frame. No receiver took it, and its sender repeats it.
  if (bytes[4] & RADIOTAP_PRESENT.flags && bytes[at] & RADIOTAP_BAD_CHECKSUM) return
  readWifi(bytes.subarray(bytes[2] | (bytes[3] << 8)), listener)
}

/** Whether the bytes are a Wi-Fi data frame whose body can be read. */
export function isPlainWifi(bytes: Buffer): boolean {
  return carriesData(bytes) && findBody(bytes) !== NOT_IP
}

export function readWifi(bytes: Buffer, listener: LinkListener): void {
  if (!carriesData(bytes)) return listener.ip(bytes, NOT_IP)
  const body = findBody(bytes)
  if (body === NOT_IP) {
    const isEncrypted = bytes[1] & FLAG.protected && bytes.length >= SHORTEST_WITH_UDP
    if (isEncrypted) listener.unreadable(NET_PROBLEMS.protectedWifi, 'the Wi-Fi frame is encrypted')
    else listener.ip(bytes, NOT_IP)
  } else if (isSnap(bytes, body)) {
    listener.ip(bytes, findIp(bytes, body + SNAP_BYTES))
  } else {
    readSubframes(bytes, body, listener)
  }
}

function carriesData(bytes: Buffer): boolean {
  return (bytes[0] & ~KIND.subtypesWithData) === KIND.data
}

/**
 * Some drivers pad the header to four bytes. Some decrypt a frame but leave its flag, or its cipher header too.
 * Not all of them say so, so the body is known by the LLC header that it starts with.
 */
function findBody(bytes: Buffer): number {
  let at = SHORTEST_HEADER + ((bytes[1] & FLAG.fourAddresses) === FLAG.fourAddresses ? 6 : 0)
  let isAggregate = false
  if (bytes[0] & KIND.qos) {
    isAggregate = (bytes[at] & QOS_AGGREGATE) !== 0
    at += bytes[1] & FLAG.htControl ? 6 : 2
  }
  const aligned = padded(at)
  const starts = bytes[1] & FLAG.protected ? [at, aligned, at + CIPHER_HEADER, aligned + CIPHER_HEADER] : [at, aligned]
  return (
    starts.find((start) => isSnap(bytes, start) || (isAggregate && isSnap(bytes, start + SUBFRAME_HEADER))) ?? NOT_IP
  )
}

/** An A-MSDU is a row of subframes: two addresses (12), length (2), and a body padded to four bytes. */
function readSubframes(bytes: Buffer, start: number, listener: LinkListener): void {
  for (let at = start; isSnap(bytes, at + SUBFRAME_HEADER);) {
    const length = SUBFRAME_HEADER + u16(bytes, at + 12)
    const subframe = bytes.subarray(at, at + length)
    listener.ip(subframe, findIp(subframe, SUBFRAME_HEADER + SNAP_BYTES))
    at += padded(length)
  }
}
