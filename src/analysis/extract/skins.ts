import { ABSENT, ROOT, type Fields } from '../../model/field.ts'
import { NO_BYTES } from '../../support/bytes.ts'
import { fileOf, imageOf, type Collector, type Image, type FileKind, type FileOrigin } from './extracted.ts'

interface Skin {
  readonly player: string
  readonly skin: Image
  readonly cape: Image
  readonly animations: readonly Image[]
  readonly geometry: Buffer
}

export const SKIN_PACKETS = ['login', 'sub_client_login', 'player_list', 'player_skin']

export function extractSkins(packet: string, fields: Fields, source: FileOrigin, collector: Collector): void {
  for (const { player, skin, cape, animations, geometry } of skinsIn(packet, fields)) {
    const save = (kind: FileKind, image: Image): void => {
      const { width, height, pixels } = image
      if (pixels.length === 0) return
      if (width > 0 && 4 * width * height === pixels.length) return collector.file(imageOf(kind, player, source, image))
      const reason = `${pixels.length} bytes are not ${width} by ${height} pixels`
      collector.leaveOut(`the ${kind} of frame ${source.frame}`, reason)
    }
    save('skin', skin)
    save('cape', cape)
    for (const animation of animations) save('animation', animation)
    // A skin with the standard model has no geometry.
    const hasGeometry = geometry.length > 0 && !/^\s*null\s*$/.test(geometry.toString('latin1', 0, 16))
    if (hasGeometry) collector.file(fileOf('geometry', player, source, geometry))
  }
}

function skinsIn(packet: string, fields: Fields): Skin[] {
  if (packet === 'player_skin') return [wireSkin(fields, fields.child('skin'), fields.textOf('uuid'))]
  if (packet !== 'player_list') return [loginSkin(fields)]
  const outer = fields.child('records')
  const inner = fields.child('records', outer)
  return fields
    .children(inner === ABSENT ? outer : inner)
    .map((entry) => wireSkin(fields, fields.child('skin_data', entry), fields.textOf('username', entry)))
}

function wireSkin(fields: Fields, skin: number, player: string): Skin {
  const bytesOf = (name: string, parent: number): Buffer => {
    const row = fields.child(name, parent)
    return (row === ABSENT ? null : fields.bytes(row)) ?? NO_BYTES
  }
  const image = (name: string, parent: number): Image => {
    const row = fields.child(name, parent)
    const [width, height] = [fields.numberOf('width', row), fields.numberOf('height', row)]
    return { width, height, pixels: bytesOf('data', row) }
  }
  return {
    player,
    skin: image('skin_data', skin),
    cape: image('cape_data', skin),
    animations: fields.children(fields.child('animations', skin)).map((row) => image('skin_image', row)),
    geometry: bytesOf('geometry_data', skin),
  }
}

/** A Login carries the skin in base64, among the claims of its client token. */
function loginSkin(fields: Fields): Skin {
  const claims = fields.child('claims', fields.child('client'))
  const bytesOf = (name: string, parent: number): Buffer => Buffer.from(fields.textOf(name, parent), 'base64')
  const image = (data: string, prefix: string, parent: number): Image => ({
    width: Number(fields.textOf(`${prefix}ImageWidth`, parent)),
    height: Number(fields.textOf(`${prefix}ImageHeight`, parent)),
    pixels: bytesOf(data, parent),
  })
  return {
    player: fields.textOf('player', ROOT),
    skin: image('SkinData', 'Skin', claims),
    cape: image('CapeData', 'Cape', claims),
    animations: fields.children(fields.child('AnimatedImageData', claims)).map((row) => image('Image', '', row)),
    geometry: bytesOf('SkinGeometryData', claims),
  }
}
