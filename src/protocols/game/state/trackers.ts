import type { TrackerType } from './tracker.ts'
import { ANNOUNCED_BLOBS } from './announced-blobs.ts'
import { DIMENSION_TABLE } from './dimensions.ts'
import { ENTITY_TABLE } from './entity-table.ts'
import { ID_TABLES } from './id-tables.ts'
import { SHOWN_FORMS } from './shown-forms.ts'

/** Every tracker. Those that subscribe to the same packet see it in this order. */
export const TRACKERS: readonly TrackerType[] = [ID_TABLES, DIMENSION_TABLE, ENTITY_TABLE, ANNOUNCED_BLOBS, SHOWN_FORMS]
