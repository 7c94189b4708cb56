import type { RecordBuilder } from '../../model/record-builder.ts'
import { GAME_PROBLEMS } from './problems.ts'
import type { SchemaChoice } from './version/schema-choice.ts'

/** For a packet whose body is not in the log. It gets a name if all possible versions agree on one. */
export function nameOnly(record: RecordBuilder, id: number, choice: SchemaChoice): void {
  const possible =
    choice.kind === 'open' ? choice.elimination.packets(id) : 'release' in choice ? [choice.release.packets[id]] : []
  const packet = possible.at(-1)
  if (packet && possible.every((other) => other?.name === packet.name)) record.type = packet.layout().type
  record.report(GAME_PROBLEMS.noBody, 'its body is not in the log')
}
