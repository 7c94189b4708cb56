// Packets of which a log has less than their bytes.
import { COMMON_PROBLEMS, Fault } from '../../../model/problem.ts'
import type { PacketNotes } from '../../../model/log-entry.ts'
import type { RecordBuilder } from '../../../records/recorder.ts'
import type { Header } from '../../login/header.ts'
import { GAME_PROBLEMS } from '../problems.ts'
import { bundledReleases } from '../layout/releases.ts'
import type { SchemaChoice } from '../version/schema-choice.ts'

/** The problems that come from a packet's own bytes, which cannot be found again without them. */
const DECODING_PROBLEMS = [...Object.values(GAME_PROBLEMS), COMMON_PROBLEMS.recordLimit].filter(
  (kind) => kind !== GAME_PROBLEMS.afterGap && kind !== GAME_PROBLEMS.versionOverruled,
)

/** Where the connection's version is not certain, a packet that was encoded from JSON is read by the same release. */
export function choiceOfLog(choice: SchemaChoice, notes: PacketNotes | undefined): SchemaChoice {
  if (choice.kind !== 'open' || notes?.encodedAs === undefined) return choice
  const release = bundledReleases().find(({ version }) => version === notes.encodedAs)
  return release === undefined ? choice : { kind: 'known', release }
}

/**
 * For a packet whose body is not in the log. It gets a name if all possible versions agree on one. From JSON, it also
 * gets the fields that were read before its fault, and the problems that were stored with them.
 */
export function readWithoutBody(record: RecordBuilder, { id, size }: Header, choice: SchemaChoice): void {
  const possible =
    choice.kind === 'open' ? choice.elimination.packets(id) : 'release' in choice ? [choice.release.packets[id]] : []
  const packet = possible.at(-1)
  const layout = packet && possible.every((other) => other?.name === packet.name) ? packet.layout() : null
  if (layout !== null) record.type = layout.type
  const unread = record.notes?.unread
  if (unread === undefined) return record.report(GAME_PROBLEMS.noBody, 'its body is not in the log')
  record.length = unread.length
  if (layout !== null && unread.hasFields) {
    record.read(GAME_PROBLEMS, (cursor) => {
      Object.assign(cursor, { offset: size, end: record.bytes.length - 1 })
      try {
        layout.read(cursor, null)
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault
      }
      cursor.end = record.bytes.length
    })
  }
  for (const { code, message, offset, field } of unread.problems) {
    const kind = DECODING_PROBLEMS.find((known) => known.code === code)
    if (kind !== undefined) record.report(kind, message, offset, field)
  }
}
