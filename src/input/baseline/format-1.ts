// Format 1 is what release 0.1.0 printed. The one table of its conversion is that release's schemas, kept unchanged in
// format-1-schemas.json.br: whatever today's schemas read differently is converted, so a new correction needs no entry.
import { readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { brotliDecompressSync } from 'node:zlib'
import { isObject } from '../../model/is-object.ts'
import type { Value } from '../../model/json.ts'
import { bundledSchemas } from '../../protocols/game/releases.ts'
import { MergedShapes } from '../../protocols/game/schema/merged-shapes.ts'
import { parseSchemaFile, type SchemaFile } from '../../protocols/game/schema/schema-file.ts'
import type { ShapeId } from '../../protocols/game/schema/shape.ts'
import { memoised } from '../../support/memoised.ts'
import { Converter, type Upgraded } from './conversion/converter.ts'
import { memberNames, type Group } from './conversion/members.ts'

export type { Upgraded }

/** One packet's body, as format 1 read it and as it is read today. */
interface Change {
  readonly old: ShapeId
  readonly current: ShapeId
  readonly oldNames: ReadonlySet<string>
}

const REMEMBERED_PACKETS = 4096

let upgrader: Upgrader | undefined

/**
 * Today's reading of a game packet's `fields` in a format 1 baseline. `leftOut` has the paths, with no list indexes,
 * whose value the old reading does not determine. `protocol` is the connection's, or null if the baseline does not say.
 */
export function upgradeFields(name: string, fields: Group, protocol: number | null): Upgraded {
  return (upgrader ??= new Upgrader()).upgrade(name, fields, protocol)
}

class Upgrader {
  private readonly shapes = new MergedShapes()
  private readonly converter = new Converter(this.shapes.at)
  private readonly oldFile = parseSchemaFile(
    brotliDecompressSync(readFileSync(new URL('./format-1-schemas.json.br', import.meta.url))).toString(),
  )
  private readonly oldBody = this.bodiesIn(this.oldFile)
  private readonly currentBody = this.bodiesIn(bundledSchemas())
  private readonly changes = memoised(REMEMBERED_PACKETS, (protocol: number | null) =>
    memoised(REMEMBERED_PACKETS, (name: string) => this.findChanges(name, protocol)),
  )

  upgrade(name: string, fields: Group, protocol: number | null): Upgraded {
    const changes = this.changes(protocol)(name)
    if (changes.every(({ old, current }) => old === current)) return { fields, leftOut: [] }
    const fitting = changes.filter(({ oldNames }) => Object.keys(fields).every((key) => oldNames.has(key)))
    const [newest, ...others] = (fitting.length > 0 ? fitting : changes).map(({ old, current }) =>
      this.converter.packet(old, current, fields),
    )
    // Where several versions are possible, only what they agree on is known.
    const doubts = others.flatMap((other) => [...other.leftOut, ...differingPaths(newest.fields, other.fields, '')])
    return { fields: newest.fields, leftOut: [...new Set([...newest.leftOut, ...doubts])] }
  }

  /** Newest first. A protocol with no schema was read by the nearest. */
  private findChanges(name: string, protocol: number | null): Change[] {
    const { releases } = this.oldFile
    const distance = (release: { protocol: number }): number => Math.abs(release.protocol - (protocol ?? 0))
    const nearest = releases.reduce((best, release) => (distance(release) < distance(best) ? release : best))
    const changes = new Map<string, Change>()
    for (const release of releases.toReversed()) {
      if (protocol !== null && release.protocol !== nearest.protocol) continue
      const [old, current] = [this.oldBody(release.version, name), this.currentBody(release.version, name)]
      if (old === null || current === null) continue
      changes.set(`${old} ${current}`, { old, current, oldNames: new Set(memberNames(this.shapes.at, old)) })
    }
    return [...changes.values()]
  }

  private bodiesIn({ releases, packets, shapeAt }: SchemaFile): (version: string, name: string) => ShapeId | null {
    const merge = this.shapes.include(shapeAt)
    return (version, name) => {
      const places = releases.find((release) => release.version === version)?.packets
      const place = places?.find((candidate) => candidate !== null && packets[candidate][0] === name) ?? null
      return place === null ? null : merge(packets[place][1])
    }
  }
}

function differingPaths(a: Value | undefined, b: Value | undefined, path: string): string[] {
  if (isDeepStrictEqual(a, b)) return []
  if (isObject(a) && isObject(b)) {
    return Object.keys({ ...a, ...b }).flatMap((key) => differingPaths(a[key], b[key], path ? `${path}.${key}` : key))
  }
  if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return [path]
  return a.flatMap((item, index) => differingPaths(item, b[index], path))
}
