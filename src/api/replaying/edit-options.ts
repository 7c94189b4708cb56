import type { GameConnection } from '../../endpoint/game-connection.ts'
import type { BatchEdit } from '../../endpoint/proxy/batch-edit.ts'
import type { ReadingOptions } from '../../input/files/capture-reading.ts'
import type { AddressedReport } from '../../model/proxy-report.ts'
import { PacketEdits, parseAssignment } from '../../replay/edits.ts'
import { proxyEdit } from '../../replay/proxy-edits.ts'
import { Trouble } from '../../support/trouble.ts'
import { readingOptionsOf } from '../arguments.ts'
import { filterFrom } from '../filter.ts'
import type { VersionOptions } from '../options.ts'
import type { EditOptions } from '../replay.ts'

/** One hour. Node's timers overflow at much longer delays. */
const LONGEST_PACE_MS = 3_600_000

/** Throws Trouble for a bad filter, a field that no version has, or a bad pace. */
export function editsOf({ drop, set = [], pace }: EditOptions, reading: ReadingOptions): PacketEdits {
  if (pace !== undefined && !(pace > 0 && pace <= LONGEST_PACE_MS)) {
    throw new Trouble(`--pace takes a number of milliseconds above 0, up to ${LONGEST_PACE_MS}`)
  }
  const assignments = set.map(parseAssignment)
  // A filter knows every field's name, and suggests the nearest.
  for (const { path } of assignments) filterFrom(path.replace(/\[\d*\]/g, ''), reading)
  return new PacketEdits(filterFrom(drop, reading)?.matches ?? null, assignments)
}

export interface RecordingEdits extends EditOptions, VersionOptions {
  /** False turns the client's blob cache off. */
  readonly cache?: boolean | undefined
}

/** Builds the edit for each of `record`'s clients. Bad options throw Trouble at once. */
export function editsForProxy(
  options: RecordingEdits,
  report: (report: AddressedReport) => void,
  say: (message: string) => void,
): (client: GameConnection) => BatchEdit {
  const { gameVersion, schema, drop, set = [], pace: paceMs, cache } = options
  const reading = readingOptionsOf({ gameVersion, schema, reveal: true })
  const edits = editsOf(options, reading)
  return (client) =>
    proxyEdit(client, {
      edits: drop === undefined && set.length === 0 ? null : edits,
      paceMs,
      declinesCache: cache === false,
      reading,
      say,
      mark: (reason) => report({ client: client.link.peer.text, event: 'edited', reason }),
    })
}
