import type { Correction } from './correction.ts'
import { patch } from './patch.ts'
import { cameraCorrections } from './table-camera.ts'
import { eventCorrections } from './table-events.ts'
import { inventoryCorrections } from './table-inventory.ts'
import { layoutCorrections } from './table-layouts.ts'
import { nameCorrections } from './table-names.ts'
import { numberCorrections } from './table-numbers.ts'
import { shapeCorrections } from './table-shapes.ts'
import { signCorrections } from './table-signs.ts'
import { soundCorrections } from './table-sounds.ts'

interface ReleaseName {
  readonly protocol: number
  readonly version: string
}

type Types = Readonly<Record<string, unknown>>

/** In the order in which they are applied. The tables are functions, so that a run without --schema never builds them. */
export function allCorrections(): Correction[] {
  return [
    numberCorrections,
    layoutCorrections,
    inventoryCorrections,
    cameraCorrections,
    shapeCorrections,
    eventCorrections,
    soundCorrections,
    signCorrections,
    nameCorrections,
  ].flatMap((table) => table())
}

/** The `types` of a minecraft-data protocol.json, as a corrected copy. Throws if a correction is stale. */
export function applyCorrections(
  release: ReleaseName,
  types: Types,
  corrections: readonly Correction[] = allCorrections(),
): Record<string, unknown> {
  const corrected = structuredClone(types)
  for (const correction of corrections) {
    if (covers(correction, release) && !patch(corrected, correction)) {
      const expected = JSON.stringify('had' in correction ? correction.had : correction.was)
      throw new Error(
        `The correction of ${correction.at} is stale: minecraft-data's ${release.version} (${release.protocol}) ` +
          `does not have ${expected} there, or has the corrected form. ` +
          'Check it against its sources, then change its range in src/protocols/game/schema/corrections.',
      )
    }
  }
  return corrected
}

/** As `applyCorrections`, for types that only resemble the release: a correction that does not fit is skipped. */
export function applyFittingCorrections(release: ReleaseName, types: Types): Record<string, unknown> {
  const corrected = structuredClone(types)
  for (const correction of allCorrections()) if (covers(correction, release)) patch(corrected, correction)
  return corrected
}

function covers({ from = 0, to = Infinity, version }: Correction, release: ReleaseName): boolean {
  return from <= release.protocol && release.protocol <= to && (version ?? release.version) === release.version
}
