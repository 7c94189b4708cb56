import type { ProblemKind } from '../../model/problem.ts'

export const RAKNET_PROBLEMS = {
  short: {
    code: 'raknet.short',
    severity: 'error',
    meaning: 'A field needs more bytes than are left',
    cause: "A wrong length in the sender's RakNet, or a datagram that was cut on its way",
  },
  invalid: {
    code: 'raknet.invalid',
    severity: 'error',
    meaning: 'A field makes no sense, or a connection carries something that is not RakNet',
    cause: "A fault in the sender's RakNet, or another protocol between the same ports",
  },
  spare: {
    code: 'raknet.spare',
    severity: 'note',
    meaning: 'Bytes follow the message. RakNet ignores them',
    cause: 'Padding, or a RakNet that writes more addresses than others do',
  },
  unknown: {
    code: 'raknet.unknown',
    severity: 'note',
    meaning: 'A message that Bedrock does not use, as other games send',
    cause: 'Another game that uses RakNet',
  },
  resend: {
    code: 'raknet.resend',
    severity: 'note',
    meaning: 'Frames were sent again, in a new datagram',
    cause: 'A datagram or its acknowledgement was lost or late',
  },
  copy: {
    code: 'raknet.copy',
    severity: 'note',
    meaning: 'The same datagram again, copied by the capture or the network',
    cause: 'A capture on all interfaces sees a forwarded datagram twice',
  },
  missing: {
    code: 'raknet.missing',
    severity: 'warning',
    meaning: 'The receiver acknowledges datagrams that the capture has not shown',
    cause: 'The capturing program fell behind. Give tcpdump a larger buffer with -B',
  },
  wrongCookie: {
    code: 'session.wrong_cookie',
    severity: 'error',
    meaning: 'Open Connection Request 2 does not echo the cookie of Reply 1, so the server drops it',
    cause: "The client's RakNet does not know the security flag of Reply 1",
    evidence: "go-raknet's listener compares the cookie",
  },
  splitPieces: {
    code: 'session.split_pieces',
    severity: 'warning',
    meaning: "A client's split has more than 128 pieces. RakLib drops the client, and so does go-raknet above 512",
    cause: 'A Login with a large skin, over a small MTU',
    evidence: 'The limits on splits in RakLib and go-raknet',
  },
  splitsAtOnce: {
    code: 'session.splits_at_once',
    severity: 'warning',
    meaning: 'A client has more than 4 splits unfinished. RakLib drops the client, and so does go-raknet above 16',
    cause: 'The client interleaves large messages, or loss leaves them unfinished',
    evidence: 'The limits on splits in RakLib and go-raknet',
  },
  overMtu: {
    code: 'session.over_mtu',
    severity: 'warning',
    meaning: 'The first datagram from one end that is larger than the agreed MTU less 28. The path may drop it',
    cause: "The sender does not count the IP and UDP headers, or RakNet's own",
    evidence: "RakNet's MTU includes 28 bytes of IP and UDP headers",
  },
} as const satisfies Record<string, ProblemKind>
