import type { ProblemKind } from '../../model/problem.ts'

export const GAME_PROBLEMS = {
  /** The packet does not start with an id and two sub-client ids. */
  header: { code: 'game.header', severity: 'error' },
  /** A field needs more bytes than are left. */
  short: { code: 'game.short', severity: 'error' },
  /** A field's bytes make no sense. */
  invalid: { code: 'game.invalid', severity: 'error' },
  /** Bytes are left after the last field. */
  spare: { code: 'game.spare', severity: 'error' },
  /** The packet ends inside a list whose count the schema allows to be too high. */
  endsEarly: { code: 'game.ends_early', severity: 'warning' },
  /** A token of Login or the handshake cannot be opened. */
  token: { code: 'game.token', severity: 'error' },
  /** The connection's version has no packet of this id. */
  unknownId: { code: 'game.unknown_id', severity: 'warning' },
  /** Packets before this one could not be read. */
  afterGap: { code: 'game.after_gap', severity: 'note', blinds: true },
  /** The versions that are still possible read this packet differently. */
  versionUnknown: {
    code: 'game.version_unknown',
    severity: 'note',
    advice: 'some fields are not shown because the capture does not state its version: give it with --game-version',
  },
  /** The protocol number has no schema, so the nearest one was tried. */
  nearestSchema: {
    code: 'game.nearest_schema',
    severity: 'note',
    advice:
      "a protocol number has no schema, so the nearest was used: give minecraft-data's protocol.json with --schema",
  },
  /** The version is older than every schema. */
  tooOld: { code: 'game.too_old', severity: 'note' },
} as const satisfies Record<string, ProblemKind>
