import type { ProblemKind } from '../../model/problem.ts'

/** Returned in place of the IP header's offset if the frame carries another protocol, or ends too early. */
export const NOT_IP = -1

export interface LinkListener {
  /** An IP packet starts here, or the frame holds none if `start` is NOT_IP. `bytes` end where the frame does. */
  ip(bytes: Buffer, start: number): void
  /** The frame may hold traffic that cannot be read. */
  unreadable(kind: ProblemKind, message: string): void
}

const IPV4 = 0x0800
const IPV6 = 0x86dd
const PPPOE_SESSION = 0x8864
const PPP_IPV4 = 0x21
const PPP_IPV6 = 0x57
/** Up to here the field is the length of an 802.3 frame, whose type follows in an LLC header. */
const LONGEST_8023 = 1500
export const SNAP_BYTES = 6

/** Past the end it reads zeros, so a frame that is cut within its link header matches nothing. */
export function u16(bytes: Buffer, at: number): number {
  return (bytes[at] << 8) | bytes[at + 1]
}

/** Whether an LLC header here says that an EtherType follows it. */
export function isSnap(bytes: Buffer, at: number): boolean {
  return u16(bytes, at) === 0xaaaa && u16(bytes, at + 2) === 0x0300 && u16(bytes, at + 4) === 0
}

/** Follows an EtherType through VLAN tags and PPPoE to the IP header. `payload` is where what it names starts. */
export function findIp(bytes: Buffer, typeAt: number, payload: number = typeAt + 2): number {
  let type = u16(bytes, typeAt)
  let at = payload
  for (;;) {
    if (type === IPV4 || type === IPV6) return at
    if (type === PPPOE_SESSION) return findIpInPpp(bytes, at + 6)
    if (isVlan(type)) at += 2
    else if (type <= LONGEST_8023 && isSnap(bytes, at)) at += SNAP_BYTES
    else return NOT_IP
    type = u16(bytes, at)
    at += 2
  }
}

/** 802.1Q, 802.1ad, and the number that QinQ had before that standard. */
function isVlan(type: number): boolean {
  return type === 0x8100 || type === 0x88a8 || type === 0x9100
}

/** PPP may leave out the zero that its protocol number starts with. */
function findIpInPpp(bytes: Buffer, start: number): number {
  const at = bytes[start] === 0 ? start + 1 : start
  return bytes[at] === PPP_IPV4 || bytes[at] === PPP_IPV6 ? at + 1 : NOT_IP
}
