// Compares what gophertunnel wrote, primitive by primitive, with the field that bedshark reads at the same offset.
import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import { gunzipSync } from 'node:zlib'
import { parseLines } from '../../helpers/lines.ts'
import { readLeaves, type Leaf } from './leaves.ts'

export type Row = [offset: number, length: number, primitive: string, path: string, value: any, constant?: string]

export interface Vector {
  protocol: number
  name: string
  hex: string
  wire: Row[]
}

export interface Difference {
  /** gophertunnel's packet and field, with no indexes: `StartGame.GameRules.Value`. */
  theirs: string
  /** bedshark's field, if it covers the same bytes and only the value differs: `start_game.gamerules.value`. */
  ours: string | null
  detail: string
}

const FOLDER = fileURLToPath(new URL('../../../../shared/vectors/gophertunnel', import.meta.url))
/** The file 2192 comes from a branch for the release that became 2193. */
const RELEASED_AS: Record<number, number> = { 2192: 2193 }

const FILES = new Map(readdirSync(FOLDER).map((file) => [RELEASED_AS[parseInt(file)] ?? parseInt(file), file]))

export const PROTOCOLS = [...FILES.keys()].sort((a, b) => a - b)

export function vectorsOf(protocol: number): Vector[] {
  const vectors = parseLines(gunzipSync(readFileSync(`${FOLDER}/${FILES.get(protocol)}`)).toString())
  return vectors.map((vector: Vector) => ({ ...vector, protocol }))
}

/** Every value that differs, up to the first row at which the two disagree on where a field lies. */
export function differences({ protocol, name, hex, wire }: Vector): Difference[] {
  const bytes = Buffer.from(hex, 'hex')
  const { leaves, problems, bytesRead } = readLeaves(String(protocol), bytes)
  const found: Difference[] = []
  const add = (path: string, detail: string, ours: string | null = null) =>
    found.push({
      theirs: `${name}.${path.replace(/\[[^\]]*\]/g, '')}`,
      ours,
      detail: `${detail} in ${hex.slice(0, 60)}`,
    })

  for (const row of wire) {
    const [offset, length, primitive, path, value] = row
    const says = `${primitive} ${JSON.stringify(value)?.slice(0, 40)} at byte ${offset}`
    const there = leaves.filter(({ start, end }) => start < offset + length && end > offset)
    const [leaf] = there
    if (there.length === 1 && leaf.start === offset && leaf.end === offset + length) {
      if (!sameValue(row, leaf)) add(path, `${says}, but ${describe(leaf)}`, leaf.path)
    } else if (offset + length > bytesRead || !sameLayout(row, there)) {
      add(path, `${says}, but ${there.map(describe).join(', ') || problems[0]?.message || 'no field is there'}`)
      return found
    }
  }
  if (problems.length > 0) add('(end)', problems[0].message)
  return found
}

function describe({ path, field, value, start, end }: Leaf) {
  return `${path} is the ${field.type} ${JSON.stringify(value).slice(0, 40)} at ${start}-${end}`
}

function sameValue([, length, primitive, , value]: Row, leaf: Leaf): boolean {
  const { kind } = leaf.field
  switch (primitive) {
    case 'String':
    case 'ByteSlice':
    case 'Bytes':
      // One side may take as text what the other takes as bytes, or open the NBT that the other leaves.
      if (leaf.field.open) return true
      if (primitive === 'String') return leaf.value === (kind === 'bytes' ? Buffer.from(value).toString('hex') : value)
      return leaf.value === (kind === 'text' ? Buffer.from(value, 'hex').toString() : value)
    case 'UUID':
      return leaf.value === value
    case 'NBT':
      return isDeepStrictEqual(leaf.value ?? {}, value)
    case 'Float32':
    case 'Float64':
    case 'ByteFloat':
      return (kind === 'float' || kind === 'double') && leaf.number === value
    default:
      if (kind === 'float' || leaf.integer === null) return false
      // Flags are a pattern of bits, whatever the sign of the number that holds them.
      if (kind === 'flags')
        return leaf.integer === BigInt.asUintN(value < 0 ? widthOf(primitive, length) : 1024, BigInt(value))
      return leaf.integer === BigInt(value)
  }
}

function bitsOf(parts: Leaf[]) {
  return parts.reduce((bits, { field, number }) => (bits << parseInt(field.type)) | number, 0)
}

function widthOf(primitive: string, length: number) {
  return Number(/\d+$/.exec(primitive)?.[0] ?? length * 8)
}

/** For a row that is not exactly one field. */
function sameLayout([offset, length, primitive, path, value]: Row, there: Leaf[]): boolean {
  // Counts and presence bytes are no fields of their own. Nor is an empty run, or an absent option that it calls false.
  if (there.length === 0) return /[~?]$/.test(path) || (length === 1 && !value)
  if (there.every(({ start, end }) => start >= offset && end <= offset + length)) {
    if (there.every((leaf) => leaf.field.type.endsWith(' bits'))) return bitsOf(there) === value
    // bedshark opens some runs of bytes, and splits a command parameter's type into its halves.
    if (primitive === 'ByteSlice' || primitive === 'Bytes') return true
    return primitive === 'Uint32' && there.length === 2 && there[0].number + there[1].number * 0x10000 === value
  }
  // gophertunnel writes a length apart from its run, and a height map byte by byte.
  const [{ field, start, end, value: run }] = there
  if (there.length > 1 || start > offset || end < offset + length) return false
  if (path.endsWith('~')) return field.kind === 'text' || field.kind === 'bytes'
  return field.kind === 'bytes' && length === 1 && Buffer.from(run as string, 'hex').at(offset - end) === (value & 0xff)
}
