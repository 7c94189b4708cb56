import type { ProblemKind } from '../../model/problem.ts'

export const RAKNET_PROBLEMS = {
  short: { code: 'raknet.short', severity: 'error' },
  invalid: { code: 'raknet.invalid', severity: 'error' },
  spare: { code: 'raknet.spare', severity: 'note' },
  unknown: { code: 'raknet.unknown', severity: 'note' },
  resend: { code: 'raknet.resend', severity: 'note' },
  copy: { code: 'raknet.copy', severity: 'note' },
  missing: { code: 'raknet.missing', severity: 'warning' },
  wrongCookie: { code: 'session.wrong_cookie', severity: 'error' },
  splitPieces: { code: 'session.split_pieces', severity: 'warning' },
  splitsAtOnce: { code: 'session.splits_at_once', severity: 'warning' },
  overMtu: { code: 'session.over_mtu', severity: 'warning' },
} as const satisfies Record<string, ProblemKind>
