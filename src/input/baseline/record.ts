import { isObject } from '../../model/is-object.ts'
import { LAYERS } from '../../model/layer.ts'
import type { JsonRecord } from '../../model/json.ts'
import { Trouble } from '../../support/trouble.ts'

/** The highest `format` that this release reads. A record without that key is of format 1. */
const FORMAT = 1

type KeyCheck = (value: unknown) => boolean

const isCount: KeyCheck = (value) => Number.isSafeInteger(value)
const isProblem: KeyCheck = (value) => isObject(value) && typeof value.code === 'string'

/** The keys that diff needs. A baseline may drop the others, such as `time`, to change less between recordings. */
const ANY_RECORD: Readonly<Record<string, KeyCheck>> = {
  layer: (value) => LAYERS.some((layer) => layer === value),
  frame: isCount,
  name: (value) => typeof value === 'string',
  problems: (value) => Array.isArray(value) && value.every(isProblem),
}
const GAME_RECORD: Readonly<Record<string, KeyCheck>> = {
  connection: (value) => value === null || isCount(value),
  direction: (value) => value === null || value === 'c2s' || value === 's2c',
  fields: (value) => value === null || isObject(value),
  sender: (value) => value === undefined || isCount(value),
  target: (value) => value === undefined || isCount(value),
}

/** One line of a baseline. Its Trouble is a predicate for "line 3", and never quotes the line. */
export function parseRecord(line: string): JsonRecord {
  let json: unknown
  try {
    json = JSON.parse(line)
  } catch {
    throw new Trouble('is not whole JSON: the file is cut, or its records are not one to a line (use jq -c)')
  }
  if (Array.isArray(json)) throw new Trouble(`is an array: put its records one to a line, with jq -c '.[]'`)
  if (!isObject(json)) throw new Trouble('is not a record of bedshark --ndjson')
  const { format = FORMAT } = json
  if (typeof format === 'number' && format > FORMAT) {
    throw new Trouble(`is of format ${format}, and this release reads only format ${FORMAT}: upgrade bedshark`)
  }
  checkKeys(json, { format: () => format === FORMAT })
  checkKeys(json, ANY_RECORD)
  if (json.layer === 'game') {
    checkKeys(json, GAME_RECORD)
    const { fields, sha256 } = json
    checkKeys(json, { sha256: () => typeof sha256 === 'string' || (sha256 === undefined && fields !== null) })
  }
  return json as unknown as JsonRecord
}

function checkKeys(json: Record<string, unknown>, tests: Readonly<Record<string, KeyCheck>>): void {
  for (const key in tests) {
    if (!tests[key](json[key])) throw new Trouble(`is not a record of bedshark --ndjson: "${key}" is missing or wrong`)
  }
}
