import { ABSENT, ROOT, type Fields } from '../../model/field.ts'
import { LIMITS } from '../../support/limits.ts'
import { RecentTable } from '../../support/recent-table.ts'
import { imageOf, type Collector, type FileOrigin } from './extracted.ts'

const SIDE = 128

interface Canvas {
  readonly id: string
  readonly source: FileOrigin
  readonly pixels: Buffer
}

/** Paints each map's updates over one another. What was never sent stays transparent. */
export class Maps {
  private readonly canvases = new RecentTable<string, Canvas>()

  constructor(private readonly collector: Collector) {}

  update(fields: Fields, source: FileOrigin): void {
    const texture = fields.child('texture')
    const parent = texture === ABSENT ? ROOT : texture
    const colours = fields.children(fields.child('pixels', parent))
    if (colours.length === 0) return
    const [width, height] = ['width', 'height'].map((name) => fields.numberOf(name, parent))
    const [left, top] = ['x_offset', 'y_offset'].map((name) => fields.numberOf(name, parent) || 0)
    const id = fields.textOf('map_id')
    const isInside = Math.min(width, left, top) >= 0 && Math.max(left + width, top + height) <= SIDE
    const what = `the update of map ${id} in frame ${source.frame}`
    if (width * height !== colours.length || !isInside)
      return this.collector.leaveOut(what, 'its pixels do not fit the map')
    const key = `${source.connection} ${id}`
    const pixels = this.canvases.get(key)?.pixels ?? Buffer.alloc(4 * SIDE * SIDE)
    colours.forEach((row, place) => {
      const pixel = (top + Math.floor(place / width)) * SIDE + left + (place % width)
      // Red is the lowest byte.
      pixels.writeInt32LE(fields.number(row) | 0, 4 * pixel)
    })
    this.canvases.set(key, { id, source, pixels })
    this.saveAllBut(LIMITS.unfinishedMaps)
  }

  end(): void {
    this.saveAllBut(0)
  }

  private saveAllBut(newest: number): void {
    this.canvases.trim(newest, ({ id, source, pixels }) =>
      this.collector.file(imageOf('map', id, source, { width: SIDE, height: SIDE, pixels })),
    )
  }
}
