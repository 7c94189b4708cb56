// Builds packets with the product's encoder, for tests of what packets mean. Tests of the decoder write their own bytes.
import { WriterCompiler } from '../../src/protocols/game/codec/write/compiler.ts'
import { TOKEN_WRITERS } from '../../src/protocols/game/codec/write/tokens.ts'
import { encodings, type PacketValues } from '../../src/protocols/game/packet-encoder.ts'
import { bundledSchemas } from '../../src/protocols/game/releases.ts'
import type { Shape } from '../../src/protocols/game/schema/shape.ts'
import { parseGameVersion } from '../../src/protocols/game/version/game-version.ts'
import { possibleReleases } from '../../src/protocols/game/version/schema-choice.ts'

class CompilerWithDefaults extends WriterCompiler {
  protected override defaultFor(shape: Shape) {
    const fixed = 'count' in shape && shape.count !== null && 'fixed' in shape.count ? shape.count.fixed : 0
    switch (shape.kind) {
      case 'enum':
        return shape.labels[0] ?? Object.values(shape.labels)[0]
      case 'text':
        return ' '.repeat(fixed)
      case 'bytes':
        return '00'.repeat(fixed)
      case 'list':
        return Array.from({ length: fixed })
      case 'uuid':
        return '0'.repeat(32)
      case 'bits':
        return Object.fromEntries(shape.parts.map(({ name }) => [name, 0]))
      case 'container':
      case 'again':
      case 'nbt':
        return {}
      default:
        return 0
    }
  }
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
  const { releases, packets, shapeAt } = bundledSchemas()
  const id = release.idOf(name)
  if (id === -1) throw new Error(`${release.version} has no packet ${name}`)
  const [, body] = packets[releases.find((other) => other.version === release.version)!.packets[id]!]
  const writer = () => TOKEN_WRITERS.get(name) ?? new CompilerWithDefaults(shapeAt).body(body)
  const withDefaults = { ...release, packets: release.packets.with(id, { ...release.packets[id]!, writer }) }
  const tokens = name.endsWith('login')
    ? { protocol_version: release.protocol, ...(!fields.tokens && { identity: {}, client: UNSIGNED }) }
    : name === 'server_to_client_handshake' && !fields.token && UNSIGNED
  const [{ bytes, refusal }] = encodings({ ...more, name, fields: { ...tokens, ...fields } }, [withDefaults])
  if (refusal !== null) throw new Error(refusal)
  return bytes
}
