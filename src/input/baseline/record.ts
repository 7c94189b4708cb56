import { isObject } from '../../model/is-object.ts'
import { FORMAT } from '../../model/json-record.ts'
import { LAYERS } from '../../model/layer.ts'
import type { JsonRecord } from '../../model/json.ts'
import { Trouble } from '../../support/trouble.ts'

type KeyCheck = (value: unknown) => boolean

const isCount: KeyCheck = (value) => Number.isSafeInteger(value)
const isText: KeyCheck = (value) => typeof value === 'string'
const isNbtTags: KeyCheck = (value) => isObject(value) && isText(value.types) && isText(value.root ?? '')
const isProblem: KeyCheck = (value) => isObject(value) && typeof value.code === 'string'

/** The keys that diff needs. A baseline may drop the others, such as `time`, to change less between recordings. */
const ANY_RECORD: Readonly<Record<string, KeyCheck>> = {
  layer: (value) => LAYERS.some((layer) => layer === value),
  frame: isCount,
  name: isText,
  incomplete: (value = '') => isText(value),
  problems: (value) => Array.isArray(value) && value.every(isProblem),
}
const GAME_RECORD: Readonly<Record<string, KeyCheck>> = {
  connection: (value) => value === null || isCount(value),
  direction: (value) => value === null || value === 'c2s' || value === 's2c',
  fields: (value) => value === null || isObject(value),
  nbt: (value = {}) => isObject(value) && Object.values(value).every(isNbtTags),
  digests: (value = {}) => isObject(value) && Object.values(value).every(isText),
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
  const format = (json.format ??= 1)
  if (typeof format === 'number' && format > FORMAT) {
    throw new Trouble(`is of format ${format}, and this release reads only up to format ${FORMAT}: upgrade bedshark`)
  }
  checkKeys(json, { format: () => format === 1 || format === FORMAT })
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
