import { Trouble } from '../../../support/trouble.ts'
import { compileLayout, type Layout } from './layout.ts'
import { TOKEN_LAYOUTS } from './token-layouts.ts'
import type { ProtoDefRelease } from '../schema/protodef.ts'
import { bundledSchemas, type SchemaFile } from '../schema/schema-file.ts'
import { correctUserSchema } from '../schema/user-schema.ts'
import type { ShapeId, ShapeSource } from '../schema/shape.ts'

/** A packet as some releases have it. Its layout is compiled on first use. */
export interface PacketDefinition {
  readonly name: string
  readonly body: ShapeId
  readonly shapeAt: ShapeSource
  layout(): Layout
}

export interface Release {
  readonly protocol: number
  readonly version: string
  /** The release's packets, indexed by packet id. */
  readonly packets: readonly (PacketDefinition | undefined)[]
  /** -1 if the release has no packet of this name. */
  idOf(name: string): number
}

let bundled: readonly Release[] | undefined
const userReleases = new WeakMap<object, Release>()

/** Every release that bedshark has a schema for, oldest first. */
export function bundledReleases(): readonly Release[] {
  return (bundled ??= releasesOf(bundledSchemas()))
}

/** The release that a minecraft-data protocol.json describes, with the corrections that fit it. */
export function userRelease(schema: unknown): Release {
  const types = (schema as Partial<ProtoDefRelease> | null)?.types
  try {
    if (types?.mcpe_packet === undefined) throw new Error('it has no types.mcpe_packet')
    const release = userReleases.get(types) ?? releasesOf(correctUserSchema(types, bundledSchemas()))[0]
    for (const packet of release.packets) packet?.layout()
    userReleases.set(types, release)
    return release
  } catch (error) {
    // The file may hold any JSON at all, so whatever goes wrong here is the file's fault.
    throw new Trouble(`--schema is not a Bedrock protocol.json of minecraft-data: ${(error as Error).message}`)
  }
}

export function releasesOf({ packets: packetShapes, releases, shapeAt }: SchemaFile): Release[] {
  const packets = packetShapes.map((shape): PacketDefinition => {
    const [name, body] = shape
    let layout = TOKEN_LAYOUTS.get(name)
    return { name, body, shapeAt, layout: () => (layout ??= compileLayout(shapeAt, shape)) }
  })
  return releases.map((release) => {
    const byId = release.packets.map((place) => (place === null ? undefined : packets[place]))
    let ids: ReadonlyMap<string | undefined, number> | undefined
    const idOf = (name: string): number =>
      (ids ??= new Map(byId.map((packet, id) => [packet?.name, id]))).get(name) ?? -1
    return { ...release, packets: byId, idOf }
  })
}
