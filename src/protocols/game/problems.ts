import type { ProblemKind } from '../../model/problem.ts'

export const GAME_PROBLEMS = {
  header: {
    code: 'game.header',
    severity: 'error',
    meaning: 'The packet is empty, or its header is not a varint of up to 14 bits',
    cause: "The sender wrote a packet's length wrongly, or put an empty packet in the batch",
  },
  short: {
    code: 'game.short',
    severity: 'error',
    meaning: 'A field needs more bytes than are left',
    cause: 'The sender left out a field, often well before this one, or writes the layout of another version',
  },
  invalid: {
    code: 'game.invalid',
    severity: 'error',
    meaning: 'A field makes no sense, or the packet fits no possible version',
    cause: 'An earlier field was left out or has the wrong size, so these bytes belong to another',
  },
  spare: {
    code: 'game.spare',
    severity: 'error',
    meaning: 'Bytes are left after the last field',
    cause: 'The sender writes the layout of another version',
  },
  endsEarly: {
    code: 'game.ends_early',
    severity: 'warning',
    meaning: 'A `player_list` ends before its count says, which its schema allows',
    cause: 'The sender counted entries that it then left out',
  },
  token: {
    code: 'game.token',
    severity: 'error',
    meaning: 'A token cannot be opened',
    cause: 'The sender built the token by hand, or cut it short',
  },
  unknownId: {
    code: 'game.unknown_id',
    severity: 'warning',
    meaning: 'The version has no packet with this id',
    cause: "A packet of a newer version, or one of a proxy's or a mod's own",
  },
  afterGap: {
    code: 'game.after_gap',
    severity: 'note',
    hidesPackets: true,
    meaning: 'Packets just before this one could not be read',
    cause: 'A gap, an undecrypted batch or a broken one came before',
  },
  versionUnknown: {
    code: 'game.version_unknown',
    severity: 'note',
    advice: 'some fields are not shown because the capture does not state its version: give it with --game-version',
    meaning: 'The versions that are still possible read this packet differently',
    cause: 'The capture began after the join',
  },
  versionAssumed: {
    code: 'game.version_assumed',
    severity: 'note',
    meaning: 'The packet is shown as the newest version that it fits, and not all versions fit it alike',
    cause: 'Bytes were pasted into decode with no --game-version',
  },
  versionOverruled: {
    code: 'game.version_overruled',
    severity: 'note',
    advice: '--game-version was overruled: a connection states another version, and is read by that',
    meaning: 'The connection states another version than --game-version, and is read by its own',
    cause: 'The flag is only for connections whose start the capture lacks',
  },
  nearestSchema: {
    code: 'game.nearest_schema',
    severity: 'note',
    advice:
      "a protocol number has no schema, so the nearest was used: give minecraft-data's protocol.json with --schema",
    meaning: 'The protocol number has no schema, so the nearest is used. It is noted once for a connection',
    cause: 'The game is newer than this release of bedshark, or is a preview',
  },
  otherLayout: {
    code: 'game.other_layout',
    severity: 'note',
    meaning:
      'The nearest schema lacks the packet, does not fit it, or fits only its start. In the last case, those fields are shown',
    cause: 'The packet was added or changed in a protocol that has no schema',
  },
  tooOld: {
    code: 'game.too_old',
    severity: 'note',
    meaning: 'The version is older than 1.16.200, so there is only an id and bytes',
    cause: 'A client or server from before December 2020',
  },
  noBody: {
    code: 'game.no_body',
    severity: 'note',
    hidesPackets: true,
    meaning: "The log has the packet's id, and not its body",
    cause: 'spyglass 0.1 keeps no bytes of what the client sends, and `--anonymize` drops a body that it cannot read',
  },
  rejected: {
    code: 'game.rejected',
    severity: 'error',
    meaning: 'The real client failed to decode the packet',
    cause: "The server wrote it in another version's layout, or with a value that the client refuses",
    evidence: "spyglass records the result of the client's own decoder",
  },
} as const satisfies Record<string, ProblemKind>
