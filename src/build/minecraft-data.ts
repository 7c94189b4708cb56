import { readFileSync } from 'node:fs'
import type { ProtoDefRelease } from '../protocols/game/schema/protodef.ts'
import { FIRST_PROTOCOL } from '../protocols/game/version/game-version.ts'

export const PEERS = new URL('../../test/peers/', import.meta.url)

const PACKAGE = 'node_modules/minecraft-data'
export const DATA = `${PACKAGE}/minecraft-data/data`
/** Releases that changed a layout under the same protocol number, and that minecraft-data lacks. */
const UNLISTED = [{ version: '1.26.44', follows: '1.26.40' }]

type DataPaths = Record<string, { protocol?: string; version: string }>

export function readJson<Content>(path: string): Content {
  return JSON.parse(readFileSync(new URL(path, PEERS), 'utf8'))
}

export function installedVersion(): string {
  const { version } = readJson<{ version: string }>(`${PACKAGE}/package.json`)
  const pinned = readJson<{ dependencies: Record<string, string> }>('package.json').dependencies['minecraft-data']
  if (version !== pinned)
    throw new Error(`test/peers pins minecraft-data ${pinned} but has ${version}: run npm ci there`)
  return version
}

/** Every release that bedshark reads, oldest first and uncorrected. */
export function readReleases(): ProtoDefRelease[] {
  const { bedrock } = readJson<{ bedrock: DataPaths }>(`${DATA}/dataPaths.json`)
  return Object.entries(bedrock)
    .flatMap(([version, paths]) => {
      if (paths.protocol === undefined) return []
      const protocol = readJson<{ version: number }>(`${DATA}/${paths.version}/version.json`).version
      if (protocol < FIRST_PROTOCOL) return []
      const { types } = readJson<Pick<ProtoDefRelease, 'types'>>(`${DATA}/${paths.protocol}/protocol.json`)
      const unlisted = UNLISTED.filter((release) => release.follows === version && !(release.version in bedrock))
      return [{ version }, ...unlisted].map((release) => ({ protocol, version: release.version, types }))
    })
    .sort((a, b) => a.protocol - b.protocol)
}
