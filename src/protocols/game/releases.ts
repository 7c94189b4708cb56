import { readFileSync } from 'node:fs'
import { Trouble } from '../../support/trouble.ts'
import { compileLayout, type Layout } from './layout.ts'
import { TOKEN_LAYOUTS } from './token-layouts.ts'
import { poolSchemas, type ProtoDefRelease } from './schema/protodef.ts'
import type { Schemas, Shape, ShapeId, ShapeSource } from './schema/shape.ts'

/** A packet as some releases have it. Its layout is compiled on first use. */
export interface Packet {
  readonly name: string
  layout(): Layout
}

export interface Release {
  readonly protocol: number
  readonly version: string
  /** By id. */
  readonly packets: readonly (Packet | undefined)[]
}

let bundled: readonly Release[] | undefined

/** Every release that bedshark has a schema for, oldest first. */
export function bundledReleases(): readonly Release[] {
  return (bundled ??= readBundle())
}

/** The file ends with its shapes, one to a line. They are nine tenths of it, so each is parsed when first needed. */
function readBundle(): Release[] {
  const [head, tail] = readFileSync(new URL('./schemas.json', import.meta.url), 'utf8').split(',\n"shapes":[\n')
  const lines = tail.split('\n')
  const shapes = new Map<ShapeId, Shape>()
  return releasesOf(JSON.parse(`${head}}`), (id) => {
    const shape: Shape = shapes.get(id) ?? JSON.parse(lines[id].replace(/,$/, ''))
    shapes.set(id, shape)
    return shape
  })
}

/** The release that a minecraft-data protocol.json describes. */
export function userRelease(schema: unknown): Release {
  const types = (schema as Partial<ProtoDefRelease> | null)?.types
  try {
    if (types?.mcpe_packet === undefined) throw new Error('it has no types.mcpe_packet')
    const schemas = poolSchemas([{ protocol: 0, version: 'the given schema', types }])
    const [release] = releasesOf(schemas, (id) => schemas.shapes[id])
    for (const packet of release.packets) packet?.layout()
    return release
  } catch (error) {
    // The file may hold any JSON at all, so whatever goes wrong here is the file's fault.
    throw new Trouble(`--schema is not a Bedrock protocol.json of minecraft-data: ${(error as Error).message}`)
  }
}

function releasesOf({ packets: packetShapes, releases }: Omit<Schemas, 'shapes'>, shapes: ShapeSource): Release[] {
  const packets = packetShapes.map((shape): Packet => {
    const [name] = shape
    let layout = TOKEN_LAYOUTS.get(name)
    return { name, layout: () => (layout ??= compileLayout(shapes, shape)) }
  })
  return releases.map((release) => ({
    ...release,
    packets: release.packets.map((place) => (place === null ? undefined : packets[place])),
  }))
}
