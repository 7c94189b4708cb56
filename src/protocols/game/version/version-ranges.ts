import type { Release } from '../layout/releases.ts'

/** "1.20.0, 1.21.0 to 1.21.50", for some of a list of releases that is oldest first. */
export function describeReleases(some: readonly Release[], all: readonly Release[]): string {
  return all
    .map((release, index) => {
      if (!some.includes(release)) return ''
      const [before, after] = [all[index - 1], all[index + 1]].map((neighbour) => some.includes(neighbour))
      return before ? (after ? '' : ` to ${release.version}`) : `, ${release.version}`
    })
    .join('')
    .slice(', '.length)
}
