import type { Release } from '../layout/releases.ts'
import { Elimination } from './elimination.ts'
import { FIRST_PROTOCOL, FIRST_VERSION, nearestRelease, releasesFor, type StatedVersion } from './game-version.ts'

/** How the packets of a connection are read, by what is known of its version. */
export type SchemaChoice =
  | { readonly kind: 'known'; readonly release: Release }
  | { readonly kind: 'nearest'; readonly release: Release; readonly protocol: number }
  | { readonly kind: 'open'; readonly elimination: Elimination }
  | { readonly kind: 'newest_fit'; readonly releases: readonly Release[] }
  | { readonly kind: 'old'; readonly reason: string }

export function choiceFor(stated: StatedVersion): SchemaChoice {
  const { protocol } = stated
  if (protocol < FIRST_PROTOCOL) return tooOld(`protocol ${protocol} is`)
  const releases = releasesFor(stated)
  if (releases.length === 0) return { kind: 'nearest', release: nearestRelease(protocol), protocol }
  if (releases.length === 1) return { kind: 'known', release: releases[0] }
  return { kind: 'open', elimination: new Elimination(releases) }
}

/** The releases by whose layouts the packets of this version may be read. None if it is too old. */
export function possibleReleases(stated: StatedVersion): readonly Release[] {
  const releases = releasesFor(stated)
  return releases.length > 0 || stated.protocol < FIRST_PROTOCOL ? releases : [nearestRelease(stated.protocol)]
}

export function tooOld(subject: string): SchemaChoice {
  const first = `${FIRST_VERSION} (protocol ${FIRST_PROTOCOL})`
  return { kind: 'old', reason: `${subject} older than ${first}, where the schemas begin, so only ids are shown` }
}
