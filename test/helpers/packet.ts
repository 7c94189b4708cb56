// Builds packets with the product's encoder, for tests of what packets mean. Tests of the decoder write their own bytes.
import type { Field } from '../../src/model/field.ts'
import { encodings, type PacketValues } from '../../src/protocols/game/packet-encoder.ts'
import { parseGameVersion } from '../../src/protocols/game/version/game-version.ts'
import { possibleReleases } from '../../src/protocols/game/version/schema-choice.ts'

function defaultFor({ kind, type, labels }: Field, length: any = 0) {
  if (kind === 'enum') return labels.has(0) ? 0 : ([...labels.keys()][0] ?? 0)
  if (kind === 'text') return type === 'uuid' ? '0'.repeat(32) : ' '.repeat(length)
  if (kind === 'bytes') return '00'.repeat(length)
  if (kind === 'list') return Array.from({ length })
  return kind === 'group' ? {} : 0
}

const UNSIGNED = { header: { alg: 'none' }, claims: {} }

/**
 * A packet's header and body. A field that is left out, at any depth, is zero, empty or absent, and an enum is its
 * value 0 or else its first. A count that is a field of its own, such as `values_len`, must be given. NBT types are
 * inferred (boolean: byte, whole number: int, other number: float, bigint: long) unless `more.nbt` has them.
 */
export function packet(
  name: string,
  fields: Record<string, unknown> = {},
  version: string | number = '1.21.50',
  more: Partial<PacketValues> = {},
): Buffer {
  const release = possibleReleases(parseGameVersion(String(version))).at(-1)!
  if (release.idOf(name) === -1) throw new Error(`${release.version} has no packet ${name}`)
  const tokens = name.endsWith('login')
    ? { protocol_version: release.protocol, ...(!fields.tokens && { identity: {}, client: UNSIGNED }) }
    : name === 'server_to_client_handshake' && !fields.token && UNSIGNED
  const [{ bytes, refusal }] = encodings({ ...more, name, fields: { ...tokens, ...fields }, defaultFor }, [release])
  if (refusal !== null) throw new Error(refusal)
  return bytes
}
