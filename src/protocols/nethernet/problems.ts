import type { ProblemKind } from '../../model/problem.ts'

export const NETHERNET_PROBLEMS = {
  discoveryMalformed: { code: 'discovery.malformed', severity: 'error' },
  badHmac: { code: 'discovery.bad_hmac', severity: 'error' },
  signalMalformed: { code: 'signal.malformed', severity: 'error' },
  /** The capture lacks part of an HTTP message. */
  signalIncomplete: { code: 'signal.incomplete', severity: 'warning' },
  stunMalformed: { code: 'stun.malformed', severity: 'error' },
  dtlsMalformed: { code: 'dtls.malformed', severity: 'error', blinds: true },
  /** The very same application record again. No sender repeats one, so the capture or the network has copied it. */
  copy: { code: 'dtls.copy', severity: 'note' },
  noKey: {
    code: 'dtls.no_key',
    severity: 'warning',
    blinds: true,
    undecryptedReason: 'no key was given',
    advice: 'DTLS hides what a NetherNet or WebRTC connection carries: give the TLS key log of either end with --keys',
  },
  wrongKey: {
    code: 'dtls.wrong_key',
    severity: 'warning',
    blinds: true,
    undecryptedReason: 'no key that was given fits',
    advice: 'the key log has no secret that opens a DTLS connection: give --keys the log of the run that was captured',
  },
  noHandshake: {
    code: 'dtls.no_handshake',
    severity: 'warning',
    blinds: true,
    undecryptedReason: 'the capture lacks the DTLS hellos',
    advice: 'the capture lacks the hellos of a DTLS connection, so no key opens it: start capturing before the join',
  },
  unsupportedSuite: {
    code: 'dtls.unsupported_suite',
    severity: 'warning',
    blinds: true,
    undecryptedReason: 'its cipher suite is not supported',
    advice: 'a DTLS connection uses a suite that cannot be opened: have one end offer only AES-GCM or ChaCha20',
  },
  authFailed: { code: 'dtls.auth_failed', severity: 'error', blinds: true },
  sctpMalformed: { code: 'sctp.malformed', severity: 'error', blinds: true },
  /** An old TSN in a new DTLS record. */
  resend: { code: 'sctp.resend', severity: 'note' },
  /** TSNs that the receiver acknowledged and the capture lacks. */
  missing: { code: 'sctp.missing', severity: 'warning', blinds: true },
  /** Without a channel's label or the signalling, nothing shows whether its messages are NetherNet's. */
  unknownChannel: { code: 'sctp.unknown_channel', severity: 'warning', blinds: true },
  badFragment: { code: 'sctp.bad_fragment', severity: 'error', blinds: true },
} as const satisfies Record<string, ProblemKind>
