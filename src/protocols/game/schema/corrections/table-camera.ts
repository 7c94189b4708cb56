import type { Correction } from './correction.ts'
import { container, list, option, select, type Type } from './notation.ts'

const FADE_TIMES = { fade_in_duration: 'lf32', wait_duration: 'lf32', fade_out_duration: 'lf32' }

const PRIORITIES = list(container({ id: 'string', priority: 'li32' }))
const AIM_ASSIST_CATEGORIES = list(
  container({
    name: 'string',
    entity_priorities: PRIORITIES,
    block_priorities: PRIORITIES,
    entity_default: option('li32'),
    block_default: option('li32'),
  }),
)

function keyFrames(value: Type, ease: Type): Type {
  return list(container({ value, time: 'lf32', ease_type: ease }))
}

/** camera_instruction, camera_spline and camera_aim_assist_presets. */
// prettier-ignore
export const cameraCorrections = (): Correction[] => [
  { at: 'packet_camera_instruction.fade', from: 618, sources: ['GT', 'CP', 'ES'],
    was: { ...FADE_TIMES, color_rgb: 'vec3f' },
    is: { times: option(container(FADE_TIMES)), color_rgb: option('vec3f') } },
  { at: 'packet_camera_instruction.fov.ease_type', from: 944, sources: ['GT', 'CP', 'PM', 'ES'],
    was: 'EaseType', is: 'string' },

  { at: 'CameraSplineInstruction', from: 924, to: 924, sources: ['MJ', 'ES'],
    was: { has_spline_type: 'bool', spline_type: select('has_spline_type', { true: 'u8' }) },
    is: { spline_type: 'u8' } },
  { at: 'CameraSplineInstruction', from: 944, sources: ['CP', 'PM', 'ES'],
    was: { has_spline_type: 'bool', spline_type: select('has_spline_type', { true: 'string' }) },
    is: { spline_type: 'u8' } },
  { at: 'CameraSplineInstruction', from: 924, sources: ['GT', 'MJ', 'CP', 'ES'],
    was: { progress_key_frames: list('CameraProgressOption'), rotation_options: list('CameraRotationOption') },
    is: { progress_key_frames: keyFrames('lf32', 'string'), rotation_options: keyFrames('vec3f', 'string') } },
  { at: 'CameraSplineInstruction', from: 944, sources: ['CP', 'PM', 'ES'],
    was: { spline_identifier: option('string'), load_from_json: option('bool') },
    is: { spline_identifier: 'string', load_from_json: 'bool' } },

  { at: 'CameraSplineDefinition', from: 924, to: 924, sources: ['CP', 'ES'],
    was: { instruction: 'CameraSplineInstruction' },
    is: {
      total_time: 'lf32',
      spline_type: 'string',
      control_points: list('vec3f'),
      progress_key_frames: keyFrames('lf32', option('string')),
      rotation_key_frames: keyFrames('vec3f', option('string')),
    } },
  { at: 'CameraSplineDefinition.spline_type', from: 944, sources: ['CP', 'ES'], was: option('string'), is: 'string' },

  { at: 'packet_camera_aim_assist_presets.categories.block_tags', from: 898, sources: ['GT', 'ES'],
    was: list('varint'), is: PRIORITIES },
  // The game's own bytes have no groups in 776. gophertunnel kept them until the day after it took in 786.
  { at: 'packet_camera_aim_assist_presets', from: 766, to: 766, sources: ['GT', 'PM', 'CP'],
    was: { categories: AIM_ASSIST_CATEGORIES },
    is: { category_groups: list(container({ id: 'string', categories: AIM_ASSIST_CATEGORIES })) } },
  { at: 'packet_camera_aim_assist_presets.presets', from: 766, to: 766, sources: ['GT', 'PM', 'CP'],
    was: { id: 'string' }, is: { id: 'string', category_group: 'string' } },
]
