import type { ProblemKind } from '../../model/problem.ts'

// The udp layer is hidden by default and some of these have no record at all, so each has advice.
export const NET_PROBLEMS = {
  length: {
    code: 'net.length',
    severity: 'error',
    advice: 'a length in an IP or UDP header contradicts its frame: --layer udp shows the datagrams',
  },
  fragments: {
    code: 'net.fragments',
    severity: 'warning',
    advice:
      'some IP fragments are missing: a capture filter on a port drops them, so filter on udp or on a host instead',
  },
  linkType: {
    code: 'net.link_type',
    severity: 'warning',
    blinds: true,
    advice:
      'some frames are of a link type that bedshark cannot read: capture on an Ethernet, Wi-Fi or loopback interface',
  },
  protectedWifi: {
    code: 'net.wifi_protected',
    severity: 'warning',
    blinds: true,
    advice: 'some Wi-Fi frames are encrypted: capture without monitor mode, or decrypt the file with airdecap-ng',
  },
} as const satisfies Record<string, ProblemKind>
