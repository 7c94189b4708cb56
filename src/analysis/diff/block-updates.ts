import { ROOT } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { placeText } from './naming.ts'
import type { SentPlace } from './world.ts'

const UPDATES: ReadonlySet<string> = new Set([
  'update_block',
  'update_block_synced',
  'update_subchunk_blocks',
  'block_entity_data',
])

/** The blocks that a run's server changed. A chunk that is sent later than in the other run may hold such a change already. */
export class BlockUpdates {
  /** For each position, the ids that it was set to. */
  private readonly blocks = new Map<string, Set<unknown>>()
  private readonly chunks = new Set<string>()
  /** Every id that any block was set to. */
  readonly ids = new Set<unknown>()

  see(record: LayerRecord): void {
    const fields = UPDATES.has(record.type.name) ? record.fields() : null
    if (fields === null) return
    for (const update of [ROOT, ...['blocks', 'extra'].flatMap((list) => fields.children(fields.child(list)))]) {
      const position = Math.max(fields.child('position', update), fields.child('coordinates', update))
      const text = placeText(fields, position)
      if (text === undefined) continue
      const id = fields.numberOf(update === ROOT ? 'block_runtime_id' : 'runtime_id', update)
      this.blocks.set(text, (this.blocks.get(text) ?? new Set()).add(Number.isNaN(id) ? null : id | 0))
      if (!Number.isNaN(id)) this.ids.add(id | 0)
      this.chunks.add(`${fields.numberOf('x', position) >> 4} ${fields.numberOf('z', position) >> 4}`)
    }
  }

  /** `position` is as in `(17, -62, 3)`. Without an id, any update of the block or its block entity counts. */
  hasSet(position: string, id?: unknown): boolean {
    const ids = this.blocks.get(position)
    return ids !== undefined && (id === undefined || ids.has(id))
  }

  hasChanged({ x, z }: SentPlace): boolean {
    return this.chunks.has(`${x} ${z}`)
  }
}
