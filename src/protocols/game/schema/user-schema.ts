import { memoised } from '../../../support/memoised.ts'
import { applyFittingCorrections } from './corrections/apply.ts'
import { MergedShapes } from './merged-shapes.ts'
import { poolSchemas, type ProtoDefRelease } from './protodef.ts'
import { asSchemaFile, type SchemaFile } from './schema-file.ts'
import type { ShapeId } from './shape.ts'

/** The corrections themselves make a file unlike its own release, so the likest few are tried with them. */
const SHORTLIST = 4

const withBundled = memoised(1, (bundled: SchemaFile) => {
  const shapes = new MergedShapes()
  return { shapes, bundledPackets: packetsOf(bundled, shapes) }
})

/**
 * A protocol.json with the corrections that fit it. The file states no version, and a form that is wrong in one
 * release may be right in the next. So it gets the corrections of the bundled release that it is most like.
 */
export function correctUserSchema(types: ProtoDefRelease['types'], bundled: SchemaFile): SchemaFile {
  const { shapes, bundledPackets } = withBundled(bundled)
  /** Counts the ids at which the file and a bundled release have the same packet, or both have none. */
  const likenessTo = (file: SchemaFile): ((release: SchemaFile['releases'][number]) => number) => {
    const ownPackets = packetsOf(file, shapes)
    const own = file.releases[0].packets.map((place) => (place === null ? null : ownPackets[place]))
    return ({ packets }) => {
      const same = packets.filter((place, id) => (own[id] ?? null) === (place === null ? null : bundledPackets[place]))
      return same.length - Math.max(packets.length, own.length)
    }
  }

  const likeness = likenessTo(pooled(types))
  const newestFirst = bundled.releases.toReversed()
  const shortlist = newestFirst.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, SHORTLIST)
  const tries = shortlist.map((release) => {
    const file = pooled(applyFittingCorrections(release, types))
    return { file, protocol: release.protocol, likeness: likenessTo(file)(release) }
  })
  return tries.sort((a, b) => b.likeness - a.likeness || b.protocol - a.protocol)[0].file
}

function packetsOf(file: SchemaFile, shapes: MergedShapes): ShapeId[] {
  const merge = shapes.include(file.shapeAt)
  return file.packets.map(([, body]) => merge(body))
}

function pooled(types: ProtoDefRelease['types']): SchemaFile {
  return asSchemaFile(poolSchemas([{ protocol: 0, version: 'the given schema', types }]))
}
