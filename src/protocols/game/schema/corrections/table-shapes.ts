import type { Correction } from './correction.ts'
import { container, named, option, select, type Members, type Type } from './notation.ts'

/** A number says which data a shape ends in: its place in `cases`. The type of the shape does not. */
function shapeData(name: string, cases: Members): Members {
  return {
    extra_shape_data_type: named('varint', Object.keys(cases)),
    [name]: select('extra_shape_data_type', cases),
  }
}

function basicShapes(endName: string, text: Type): Members {
  return {
    none: 'void',
    arrow: container({
      [endName]: option('vec3f'),
      arrow_head_length: option('lf32'),
      arrow_head_radius: option('lf32'),
      segment_count: option('u8'),
    }),
    text,
    box: container({ box_bound: 'vec3f' }),
    line: container({ [endName]: 'vec3f' }),
    sphere: container({ segment_count: 'u8' }),
  }
}

const SOLIDS = {
  cylinder: container({ radius_x: 'vec2f', radius_z: 'vec2f', height: 'lf32', segment_count: 'u8' }),
  pyramid: container({ width: 'lf32', depth: option('lf32'), height: 'lf32' }),
  ellipsoid: container({ radii: 'vec3f', segment_count: 'u8' }),
  cone: container({ radii: 'vec2f', height: 'lf32', segment_count: 'u8' }),
}

const DRAWER_DATA = shapeData('_', basicShapes('line_end_location', container({ text: 'string' })))
const DRAWER_DATA_OF_818 = {
  text: option('string'),
  box_bound: option('vec3f'),
  line_end_location: option('vec3f'),
  arrow_head_length: option('lf32'),
  arrow_head_radius: option('lf32'),
  segment_count: option('u8'),
}

const PRIMITIVES = basicShapes('end_location', 'ShapeText')
const DATA_BY_SHAPE_TYPE = {
  extra_shape_data: select(
    'type',
    {
      line: 'ShapeLine',
      box: 'ShapeBox',
      sphere: 'ShapeSphere',
      circle: 'ShapeCircle',
      text: 'ShapeText',
      arrow: 'ShapeArrow',
    },
    'void',
  ),
}

/** What protocol 944 has as debug_renderer. */
const DEBUG_RENDERER = container({
  type: 'string',
  has_data: 'bool',
  data: select('has_data', { true: 'DebugMarkerData' }),
})

/** The packets that draw shapes: ids 164 and 328. */
// prettier-ignore
export const shapeCorrections = (): Correction[] => [
  { at: 'packet_server_script_debug_drawer.shapes', from: 859, to: 898, sources: ['CP', 'PM'],
    was: DRAWER_DATA_OF_818, is: { dimension_id: 'zigzag32', ...DRAWER_DATA } },
  { at: 'packet_server_script_debug_drawer.shapes', from: 924, to: 944, sources: ['CP', 'PM'],
    was: DRAWER_DATA_OF_818,
    is: { dimension_id: option('zigzag32'), attached_to_entity_id: option('varint64'), ...DRAWER_DATA } },

  // It was 328 that became primitive_shapes, and 164 stayed what it was.
  { at: 'mcpe_packet.name', from: 975, sources: ['GT', 'MJ', 'ES'],
    was: { 164: 'primitive_shapes' }, is: { 164: 'debug_renderer' } },
  { at: 'mcpe_packet.name', from: 975, sources: ['GT', 'MJ', 'ES'],
    was: { 328: 'server_script_debug_drawer' }, is: { 328: 'primitive_shapes' } },
  { at: 'mcpe_packet.params', from: 975, sources: ['GT', 'ES', 'MD'],
    was: { server_script_debug_drawer: 'packet_server_script_debug_drawer' }, is: { debug_renderer: DEBUG_RENDERER } },

  { at: 'PrimitiveShape', from: 975, to: 975, sources: ['GT', 'CP', 'PM', 'ES'],
    was: DATA_BY_SHAPE_TYPE, is: shapeData('extra_shape_data', PRIMITIVES) },
  { at: 'PrimitiveShape', from: 1001, sources: ['GT', 'ES'],
    was: DATA_BY_SHAPE_TYPE, is: shapeData('extra_shape_data', { ...PRIMITIVES, ...SOLIDS }) },
  { at: 'PrimitiveShape.type', from: 1001, sources: ['GT', 'ES'],
    was: { 5: 'arrow' }, is: { 5: 'arrow', 6: 'cylinder', 7: 'pyramid', 8: 'ellipsoid', 9: 'cone' } },

  { at: 'ShapeText.use_rotation', from: 975, sources: ['GT', 'CP', 'PM', 'ES'], was: option('bool'), is: 'bool' },
  { at: 'ShapeText', from: 975, sources: ['GT', 'CP', 'PM', 'ES'],
    was: { depth_test: option('bool'), show_backface: option('bool'), show_backface_text: option('bool') },
    is: { depth_test: 'bool', show_backface: 'bool', show_backface_text: 'bool' } },
  { at: 'ShapeText', from: 2193, sources: ['GT', 'CP', 'ES'],
    was: { background_color: option('li32') }, is: { background_color: option('li32'), line_gap_height: 'lf32' } },
]
