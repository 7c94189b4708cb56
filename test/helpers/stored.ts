import { StoredRecords } from '../../src/input/baseline/stored-records.ts'
import type { JsonRecord } from '../../src/model/json.ts'
import { createRegistry } from '../../src/protocols/registry.ts'

const records = new StoredRecords(createRegistry({}), true)

/** The record that a baseline with this line gives, with nothing masked anew. */
export const stored = (json: Partial<JsonRecord>) =>
  records.record({ connection: null, fields: null, ...json } as JsonRecord)
