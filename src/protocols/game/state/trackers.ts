import type { TrackerType } from './tracker.ts'
import { ENTITY_TABLE } from './entity-table.ts'
import { ID_TABLES } from './id-tables.ts'
import { LIMITS } from '../../../support/limits.ts'
import { contextOf } from '../layout/packet-context.ts'
import { serverTracker } from './server-facts.ts'
import type { Fields } from '../../../model/field.ts'
import { DIMENSIONS, type Height } from '../names/tables.ts'
import { mayHoldToken, tokenSpans } from '../../../credentials/secrets.ts'
import { parseForm } from '../content/forms.ts'

/** Remembers what each blob was announced as, since the packet that brings it does not say. */
const ANNOUNCED_BLOBS: TrackerType = serverTracker(['level_chunk', 'subchunk'], (record, _, { blobs }) => {
  const facts = contextOf(record)?.chunks
  if (!facts) return
  const { dimension } = facts
  for (const { x, y, z, blob } of facts.subChunks)
    if (blob) blobs.set(blob.id, { holds: 'sub-chunk', dimension, x, y, z })
  for (const { x, y, z, blob } of facts.biomes) if (blob) blobs.set(blob.id, { holds: 'biomes', dimension, x, y, z })
  blobs.trim(LIMITS.announcedBlobs)
})

/** Learns where the player is, and how high each dimension is. */
const DIMENSION_TABLE: TrackerType = serverTracker(
  ['start_game', 'change_dimension', 'dimension_data'],
  ({ type, header }, fields, server) => {
    if (type.name !== 'dimension_data') {
      if (header?.target !== 0) return
      const hasStarted = server.tables.hasStarted || type.name === 'start_game'
      return server.learn({ hasStarted, dimension: fields.numberOf('dimension') })
    }
    // The client drops dimension_data once the game has started.
    if (server.tables.hasStarted) return
    const definitions = fields.children(fields.child('definitions'))
    server.learn({ heights: new Map(definitions.map((row) => [dimensionOf(fields, row), heightOf(fields, row)])) })
  },
)

/** The game's own dimensions go by their names. A custom dimension has its number in `dimension_type`. */
function dimensionOf(fields: Fields, definition: number): number {
  const name = fields.textOf('id', definition).replace(/^minecraft:(the_)?/, '')
  const known = (DIMENSIONS as readonly string[]).indexOf(name)
  return known === -1 ? fields.numberOf('dimension_type', definition) : known
}

function heightOf(fields: Fields, definition: number): Height {
  const [low, high, minY, range] = ['min_height', 'max_height', 'min_y', 'height_range'].map((name) =>
    fields.numberOf(name, definition),
  )
  const [lowest, end] = Number.isNaN(minY) ? [low, high] : [minY, minY + range]
  return { bottom: lowest >> 4, count: Math.ceil(end / 16) - (lowest >> 4) }
}

const QUESTIONS = serverTracker(['modal_form_request', 'server_settings_response'], ({ bytes }, fields, server) => {
  const id = fields.numberOf('form_id')
  const text = fields.textOf('data')
  const isMasked = mayHoldToken(bytes) && tokenSpans(text).length > 0
  const form = isMasked || bytes.length > LIMITS.formBytes ? null : parseForm(text)
  const others = [...server.tables.forms].filter(([shown]) => shown !== id).slice(1 - LIMITS.openForms)
  server.learn({ forms: new Map(form === null ? others : [...others, [id, form]]) })
})

const ANSWER = 'modal_form_response'

/** Remembers the questions of the latest forms until they are answered, which closes a form. */
const SHOWN_FORMS: TrackerType = {
  packets: [...QUESTIONS.packets, ANSWER],
  create(game) {
    const questions = QUESTIONS.create(game)
    const { server: server } = game
    return {
      see(record) {
        if (record.type.name !== ANSWER) return questions.see(record)
        const id = record.unmasked()?.numberOf('form_id')
        server.learn({ forms: new Map([...server.tables.forms].filter(([shown]) => shown !== id)) })
      },
    }
  },
}

/** Every tracker, in the order in which they see a packet. */
export const TRACKERS: readonly TrackerType[] = [ID_TABLES, DIMENSION_TABLE, ENTITY_TABLE, ANNOUNCED_BLOBS, SHOWN_FORMS]
