// bedrock-protocol's decoder, and how its values map to ours.
import { loadPeer } from '../../peers/load.ts'
import { SHIELD_ID, UNNAMED_VALUE } from './random-packets.ts'

const { ProtoDefCompiler } = loadPeer('protodef').Compiler
const natives = loadPeer('bedrock-protocol/src/datatypes/compiler-minecraft')

/** Compiles as the library's createProtocol does, but only the readers. */
export function libraryDecoder(types: Record<string, unknown>) {
  const { readCompiler } = new ProtoDefCompiler()
  readCompiler.addTypesToCompile({ ...types, signed_varint: 'varint', varint256: 'varint128' })
  readCompiler.addTypes(natives.Read)
  const readers = readCompiler.compile(readCompiler.generate())
  readers.ShieldItemID = SHIELD_ID
  return (packet: Buffer): { name: string; params: unknown } | null => {
    try {
      const { value, size } = readers.mcpe_packet(packet, 0)
      return size === packet.length ? value : null
    } catch {
      return null
    }
  }
}

function plainNbt({ type, value }: any): unknown {
  if (type === 'list') return value.value.map((item: unknown) => plainNbt({ type: value.type, value: item }))
  if (type !== 'compound') return value
  return Object.fromEntries(Object.entries(value).map(([name, tag]) => [name, plainNbt(tag)]))
}

function sameScalar(theirs: any, ours: any) {
  if (typeof theirs === 'boolean') return String(theirs) === String(ours)
  if (typeof theirs === 'bigint') return ours === String(theirs)
  if (typeof theirs === 'string') {
    // The library prints a UUID in wire order.
    if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(theirs)) return theirs === ours
    return Buffer.from(theirs.replaceAll('-', ''), 'hex').swap64().toString('hex') === ours.replaceAll('-', '')
  }
  if (!Number.isFinite(theirs)) return ours === String(theirs)
  if (typeof ours !== 'number') return false
  // The library reads every varint as signed.
  return theirs === ours || theirs === Math.fround(ours) || (Number.isInteger(theirs) && ours === theirs + 2 ** 32)
}

/** The first place where the two decodings differ, or null. */
export function difference(theirs: any, ours: any, path = ''): string | null {
  const verdict = (isSame: boolean) =>
    isSame ? null : `${path}: ${JSON.stringify(ours)?.slice(0, 80)}, not ${String(theirs)}`
  // The library turns the name "false" into the number that it stands for.
  if (ours === 'false' && theirs === 0) return null
  // The library names a command parameter's type also where it is an index.
  if (path.endsWith('.value_type') && typeof ours === 'number') return null
  // An enum's unnamed value is a number, however wide its type.
  if (theirs === BigInt(UNNAMED_VALUE) && ours === UNNAMED_VALUE) return null
  if (theirs === undefined || ours === undefined || ours === null) return verdict(theirs === (ours ?? undefined))
  if (typeof theirs !== 'object') return verdict(sameScalar(theirs, ours))
  if (Buffer.isBuffer(theirs)) return verdict(theirs.toString('hex') === ours)
  if (Array.isArray(theirs) && typeof ours === 'string') {
    // A fixed 64-bit number is [high, low].
    const bits = (BigInt(theirs[0]) << 32n) | BigInt(theirs[1] >>> 0)
    return verdict(String(bits) === ours)
  }
  if (theirs.type === 'compound' && 'name' in theirs) return difference(plainNbt(theirs), ours, path)
  if ('_value' in theirs) {
    // Some lists name more than 64 flags, and the library sets those from the sign of a zigzag64.
    const flags = Object.keys(theirs).slice(1, theirs._value < 0 ? 1 + 64 : undefined)
    const set = flags.filter((flag) => theirs[flag] === true)
    const named = new Set<string>(ours.filter((flag: string) => !/^bit_\d+$/.test(flag)))
    return verdict(String([...named].sort()) === String(set.sort()))
  }
  if (
    typeof ours !== 'object' ||
    Array.isArray(theirs) !== Array.isArray(ours) ||
    (Array.isArray(ours) && theirs.length !== ours.length)
  )
    return verdict(false)
  for (const key of new Set([...Object.keys(theirs), ...Object.keys(ours)])) {
    const found = difference(theirs[key], ours[key], `${path}.${key}`)
    if (found !== null) return found
  }
  return null
}
