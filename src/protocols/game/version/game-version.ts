import { Trouble } from '../../../support/trouble.ts'
import { bundledReleases, type Release } from '../layout/releases.ts'

/** Older schemas have another framing and other native types. */
export const FIRST_VERSION = '1.16.200'
export const FIRST_PROTOCOL = 422

/** A version as a connection or the user states it. */
export interface StatedVersion {
  readonly protocol: number
  /** The game version, which distinguishes releases that share a protocol number. */
  readonly version: string | null
}

/** "1.16.200 to 1.26.60 (protocols 422 to 2225)". */
export function versionRange(): string {
  const releases = bundledReleases()
  const newest = releases[releases.length - 1]
  return `${FIRST_VERSION} to ${newest.version} (protocols ${releases[0].protocol} to ${newest.protocol})`
}

/** Reads --game-version: a protocol number, or a release such as 1.21.51 or 26.50. */
export function parseGameVersion(text: string, flag: string = '--game-version'): StatedVersion {
  if (/^[1-9]\d{0,8}$/.test(text)) return { protocol: Number(text), version: null }
  const rank = rankOf(text)
  if (Number.isNaN(rank)) {
    throw new Trouble(`${flag} takes a release such as 1.21.50 or a protocol number, not ${JSON.stringify(text)}`)
  }
  // A hotfix counts up the last digit and keeps the protocol, unless the schemas list a release for it.
  const releases = bundledReleases()
  const series = releases.filter(({ version }) => Math.floor(rankOf(version) / 10) === Math.floor(rank / 10))
  if (series.length === 0) {
    const range = `${FIRST_VERSION} to ${releases[releases.length - 1].version}`
    throw new Trouble(`${flag} ${text} is none of the releases from ${range}: give its protocol number instead`)
  }
  return { protocol: latestUpTo(series, rank).protocol, version: text }
}

/** The releases that fit a statement: none if the number has no schema, and several if the version is needed but missing. */
export function releasesFor({ protocol, version }: StatedVersion): Release[] {
  const releases = bundledReleases().filter((release) => release.protocol === protocol)
  const rank = rankOf(version ?? '')
  return releases.length < 2 || Number.isNaN(rank) ? releases : [latestUpTo(releases, rank)]
}

/** The one release that a flag names. Of several with one protocol number, it is the latest. */
export function releaseNamed(text: string, flag: string): Release {
  const release = releasesFor(parseGameVersion(text, flag)).at(-1)
  if (release === undefined) throw new Trouble(`${flag}: bedshark knows ${versionRange()}, and no protocol ${text}`)
  return release
}

/** The release nearest to this protocol number. If two are equally near, returns the older. */
export function nearestRelease(protocol: number, releases: readonly Release[] = bundledReleases()): Release {
  const distance = (release: Release): number => Math.abs(release.protocol - protocol)
  return releases.reduce((best, release) => {
    const isLaterHotfix = release.protocol === best.protocol && release.protocol < protocol
    return isLaterHotfix || distance(release) < distance(best) ? release : best
  })
}

function latestUpTo(releases: readonly Release[], rank: number): Release {
  return releases.findLast(({ version }) => rankOf(version) <= rank) ?? releases[0]
}

/** A number that orders versions, or NaN. From 26.0 on, the game leaves out the leading "1.". */
function rankOf(version: string): number {
  const match =
    /^v?1\.(\d{1,2})(?:\.(\d{1,3}))?(?:\.[01]?\d)?$/.exec(version) ?? /^v?(2[6-9]|[3-9]\d)\.(\d{1,3})$/.exec(version)
  return match === null ? NaN : Number(match[1]) * 1000 + Number(match[2] ?? 0)
}
