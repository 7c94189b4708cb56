import { hash } from 'node:crypto'
import { memoised } from '../../../support/memoised.ts'
import { applyFittingCorrections } from './corrections/apply.ts'
import { poolSchemas, type ProtoDefRelease } from './protodef.ts'
import { asSchemaFile, type SchemaFile } from './schema-file.ts'
import type { Member, ShapeId } from './shape.ts'

/** An uncorrected file differs even from its own release, so the corrections of this many similar releases are tried. */
const SHORTLIST = 4
/** The keys of a shape that hold one other shape. */
const CHILD_KEYS = ['item', 'value', 'otherwise']

const bundledDigests = memoised(1, packetDigests)

/**
 * A protocol.json with the corrections that fit it. The file states no version, and a form that is wrong in one
 * release may be right in the next. So it gets the corrections of the bundled release that it is most like.
 */
export function correctUserSchema(types: ProtoDefRelease['types'], bundled: SchemaFile): SchemaFile {
  const bundledPackets = bundledDigests(bundled)
  /** Counts the ids at which the file and a bundled release have the same packet, or both have none. */
  const similarityTo = (file: SchemaFile): ((release: SchemaFile['releases'][number]) => number) => {
    const ownPackets = packetDigests(file)
    const own = file.releases[0].packets.map((place) => (place === null ? null : ownPackets[place]))
    return ({ packets }) => {
      const same = packets.filter((place, id) => (own[id] ?? null) === (place === null ? null : bundledPackets[place]))
      return same.length - Math.max(packets.length, own.length)
    }
  }

  const similarity = similarityTo(pooled(types))
  const newestFirst = bundled.releases.toReversed()
  const shortlist = newestFirst.toSorted((a, b) => similarity(b) - similarity(a)).slice(0, SHORTLIST)
  const tries = shortlist.map((release) => {
    const file = pooled(applyFittingCorrections(release, types))
    return { file, protocol: release.protocol, similarity: similarityTo(file)(release) }
  })
  return tries.sort((a, b) => b.similarity - a.similarity || b.protocol - a.protocol)[0].file
}

/** A digest of each packet's body. Two files give the same digest where they have the same shape. */
export function packetDigests({ packets, shapeAt }: SchemaFile): string[] {
  const digestOf: (id: ShapeId) => string = memoised(Infinity, (id: ShapeId) => {
    const json = JSON.stringify(shapeAt(id), (key, value) => {
      if (key === 'members') return (value as Member[]).map(([name, member]) => [name, digestOf(member)])
      if (key === 'cases') return Object.entries<ShapeId>(value).map(([name, inner]) => [name, digestOf(inner)])
      return CHILD_KEYS.includes(key) && typeof value === 'number' ? digestOf(value) : value
    })
    return hash('sha1', json)
  })
  return packets.map(([, body]) => digestOf(body))
}

function pooled(types: ProtoDefRelease['types']): SchemaFile {
  return asSchemaFile(poolSchemas([{ protocol: 0, version: 'the given schema', types }]))
}
