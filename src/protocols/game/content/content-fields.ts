import type { Field } from '../../../model/field.ts'
import { CHUNK_CONTENT } from './chunk-content.ts'
import { CHUNK_PACKETS } from './chunk-packets.ts'
import { COMMAND_CONTENT } from './command-usage.ts'
import { FORM_ANSWER_CONTENT } from './forms.ts'

/** The packets that have `content`, and what it may hold. */
export const CONTENT_FIELDS: ReadonlyMap<string, readonly Field[]> = new Map([
  ...[...CHUNK_PACKETS.keys()].map((name) => [name, CHUNK_CONTENT] as const),
  ['available_commands', COMMAND_CONTENT],
  ['modal_form_response', FORM_ANSWER_CONTENT],
])
