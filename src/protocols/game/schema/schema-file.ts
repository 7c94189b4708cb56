import { readFileSync } from 'node:fs'
import type { Schemas, Shape, ShapeId, ShapeSource } from './shape.ts'

/** Schemas whose shapes are fetched one by one. */
export interface SchemaFile extends Omit<Schemas, 'shapes'> {
  readonly shapeAt: ShapeSource
}

let bundledFile: SchemaFile | undefined

export function bundledSchemas(): SchemaFile {
  return (bundledFile ??= parseSchemaFile(readFileSync(new URL('./schemas.json', import.meta.url), 'utf8')))
}

/** schemas.json ends with its shapes, one to a line. Shapes are 90% of the file, so each is parsed when first used. */
export function parseSchemaFile(text: string): SchemaFile {
  const [head, tail] = text.split(',\n"shapes":[\n')
  const lines = tail.split('\n')
  const shapes = new Map<ShapeId, Shape>()
  const shapeAt: ShapeSource = (id) => {
    const shape: Shape = shapes.get(id) ?? JSON.parse(lines[id].replace(/,$/, ''))
    shapes.set(id, shape)
    return shape
  }
  return { ...JSON.parse(`${head}}`), shapeAt }
}

export function asSchemaFile({ shapes, ...tables }: Schemas): SchemaFile {
  return { ...tables, shapeAt: (id) => shapes[id] }
}
