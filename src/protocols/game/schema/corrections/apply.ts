import type { Correction } from './correction.ts'
import { patch } from './patch.ts'
import { CAMERA } from './table-camera.ts'
import { LAYOUTS } from './table-layouts.ts'
import { NUMBERS } from './table-numbers.ts'
import { SHAPES } from './table-shapes.ts'

interface Release {
  readonly protocol: number
  readonly version: string
}

type Types = Readonly<Record<string, unknown>>

export const CORRECTIONS: readonly Correction[] = [...NUMBERS, ...LAYOUTS, ...CAMERA, ...SHAPES]

/** The `types` of a minecraft-data protocol.json, as a corrected copy. Throws if a correction is stale. */
export function applyCorrections(
  release: Release,
  types: Types,
  corrections: readonly Correction[] = CORRECTIONS,
): Record<string, unknown> {
  const corrected = structuredClone(types)
  for (const correction of corrections) {
    if (covers(correction, release) && !patch(corrected, correction)) {
      throw new Error(
        `The correction of ${correction.at} is stale: minecraft-data's ${release.version} (${release.protocol}) ` +
          `does not have ${JSON.stringify(correction.was)} there, or has the corrected form. ` +
          'Check it against its sources, then change its range in src/build/corrections.',
      )
    }
  }
  return corrected
}

function covers({ from = 0, to = Infinity, version }: Correction, release: Release): boolean {
  return from <= release.protocol && release.protocol <= to && (version ?? release.version) === release.version
}
