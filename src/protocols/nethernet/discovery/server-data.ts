import type { Cursor } from '../../../model/cursor.ts'
import { enumeration, field, type Field } from '../../../model/field.ts'
import { integer } from '../fields.ts'

export const GAME_TYPE = enumeration('game_type', { 0: 'survival', 1: 'creative', 2: 'adventure' })
const VERSION = integer('version', 'u8')
const SERVER_NAME = field('server_name', 'text')
const LEVEL_NAME = field('level_name', 'text')
const GAME_VERSION = field('game_version', 'text')
const PROTOCOL = integer('protocol')
const PLAYERS = integer('players')
const MAX_PLAYERS = integer('max_players')
const EDITOR = field('editor_world', 'bool')
const HARDCORE = field('hardcore', 'bool')
const ONLINE_AUTH = field('accepts_online_auth', 'bool')
const SELF_SIGNED_AUTH = field('accepts_self_signed_auth', 'bool')
const NONCE = field('nonce', 'text')
const TRANSPORT = enumeration('transport_layer', { 2: 'nethernet' })
const CONNECTION_TYPE = enumeration('connection_type', { 4: 'lan_signalling' })
/** The bytes that no known layout accounts for. */
const REST = field('unknown_bytes', 'bytes')

type FieldReader = readonly [field: Field, read: (cursor: Cursor, field: Field) => unknown]

const text = (field: Field): FieldReader => [field, (cursor) => readText(cursor, field, () => cursor.rawVarint(field))]
const shortText = (field: Field): FieldReader => [field, (cursor) => readText(cursor, field, () => cursor.u8())]
const zigzag = (field: Field): FieldReader => [field, (cursor) => cursor.zigzag(field)]
const i32 = (field: Field): FieldReader => [field, (cursor) => cursor.i32le(field)]
const flag = (field: Field): FieldReader => [field, (cursor) => cursor.u8(field)]

const COUNTS = [i32(PLAYERS), i32(MAX_PLAYERS)]
const MODES = [flag(EDITOR), flag(HARDCORE)]
const AUTH = [flag(ONLINE_AUTH), flag(SELF_SIGNED_AUTH)]
const ROUTE = [zigzag(TRANSPORT), zigzag(CONNECTION_TYPE)]
const OLD_NAMES = [shortText(SERVER_NAME), shortText(LEVEL_NAME)]
const START_5 = [text(SERVER_NAME), text(LEVEL_NAME), zigzag(GAME_TYPE), ...COUNTS, ...MODES, ...AUTH]

/** The layouts of the server data, indexed by the version in its first byte. */
const LAYOUTS: Readonly<Record<number, readonly FieldReader[] | undefined>> = {
  3: [...OLD_NAMES, i32(GAME_TYPE), ...COUNTS, ...MODES, i32(TRANSPORT)],
  4: [...OLD_NAMES, zigzag(GAME_TYPE), ...COUNTS, ...MODES, ...ROUTE],
  5: [...START_5, ...ROUTE],
  6: [...START_5, text(NONCE), ...ROUTE],
  7: [
    ...[text(SERVER_NAME), zigzag(PROTOCOL), text(GAME_VERSION), text(LEVEL_NAME)],
    ...[zigzag(PLAYERS), zigzag(MAX_PLAYERS), zigzag(GAME_TYPE)],
    ...[...MODES, ...AUTH, text(NONCE), zigzag(CONNECTION_TYPE)],
  ],
}
/** Some senders of version 4 stop before these. */
const OPTIONAL_IN_4 = [EDITOR, HARDCORE, TRANSPORT, CONNECTION_TYPE]

export const SERVER_DATA_FIELDS: readonly Field[] = [
  VERSION,
  ...new Set(Object.values(LAYOUTS).flatMap((steps = []) => steps.map(([field]) => field))),
  REST,
]

export function readServerData(cursor: Cursor): void {
  const version = cursor.u8(VERSION)
  for (const [field, read] of LAYOUTS[version] ?? []) {
    if (version === 4 && cursor.left === 0 && OPTIONAL_IN_4.includes(field)) return
    read(cursor, field)
  }
  if (cursor.left > 0) cursor.run(REST, cursor.left)
}

function readText(cursor: Cursor, field: Field, readLength: () => number): void {
  const start = cursor.offset
  cursor.text(field, readLength(), start)
}
