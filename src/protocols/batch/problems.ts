import type { ProblemKind } from '../../model/problem.ts'

export const BATCH_PROBLEMS = {
  gap: { code: 'batch.gap', severity: 'warning', blinds: true },
  noKey: {
    code: 'batch.no_key',
    severity: 'warning',
    blinds: true,
    undecryptedReason: 'no key was given',
    advice: 'the game packets are encrypted: pass a key log or a private key with --keys FILE (see docs/keys.md)',
  },
  noExchange: {
    code: 'batch.no_exchange',
    severity: 'warning',
    blinds: true,
    undecryptedReason: 'the capture lacks the Login or handshake that a private key needs',
    advice: 'a private key opens only a connection whose Login and handshake were captured: pass a key log instead',
  },
  /** Only a later batch tells a wrong key from a damaged batch. */
  unverified: { code: 'batch.unverified', severity: 'warning', blinds: true, undecryptedReason: '' },
  wrongKey: {
    code: 'batch.wrong_key',
    severity: 'warning',
    blinds: true,
    undecryptedReason: 'no key that was given fits',
    advice: 'the keys given are wrong for an encrypted connection: pass the key logged during it with --keys FILE',
  },
  noKeystream: {
    code: 'batch.no_keystream',
    severity: 'warning',
    blinds: true,
    undecryptedReason: 'the capture lacks what came before',
  },
  checksum: { code: 'batch.checksum', severity: 'error', blinds: true },
  short: { code: 'batch.short', severity: 'error', blinds: true },
  invalid: { code: 'batch.invalid', severity: 'error', blinds: true },
  framing: { code: 'batch.framing', severity: 'error' },
} as const satisfies Record<string, ProblemKind>
