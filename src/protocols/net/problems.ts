import type { ProblemKind } from '../../model/problem.ts'

// The udp layer is hidden by default and some of these have no record at all, so each has advice.
export const NET_PROBLEMS = {
  length: {
    code: 'net.length',
    severity: 'error',
    advice: 'a length in an IP or UDP header contradicts its frame: --layer udp shows the datagrams',
    meaning: 'A length in an IP or UDP header contradicts the frame',
    cause: 'A damaged frame, or a tool that rewrote the packet and not its lengths',
  },
  fragments: {
    code: 'net.fragments',
    severity: 'warning',
    advice:
      'some IP fragments are missing: a capture filter on a port drops them, so filter on udp or on a host instead',
    meaning: 'Some fragments of an IP datagram never came. A `batch.gap` follows if a batch may be lost',
    cause: 'A capture filter on a port, which only the first fragment has',
  },
  linkType: {
    code: 'net.link_type',
    severity: 'warning',
    hidesPackets: true,
    advice:
      'some frames are of a link type that bedshark cannot read: capture on an Ethernet, Wi-Fi or loopback interface',
    meaning: 'Frames are of a link type that bedshark cannot read',
    cause: 'The capture was made on an unusual interface',
  },
  protectedWifi: {
    code: 'net.wifi_protected',
    severity: 'warning',
    hidesPackets: true,
    advice: 'some Wi-Fi frames are encrypted: capture without monitor mode, or decrypt the file with airdecap-ng',
    meaning: 'Wi-Fi frames are encrypted',
    cause: 'The capture was made in monitor mode',
  },
} as const satisfies Record<string, ProblemKind>
