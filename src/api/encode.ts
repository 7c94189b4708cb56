import type { JsonRecord } from '../model/json.ts'
import { encodings } from '../protocols/game/packet-encoder.ts'
import { packetNameFor } from '../protocols/game/schema/packet-names.ts'
import { userRelease, type Release } from '../protocols/game/layout/releases.ts'
import { parseGameVersion } from '../protocols/game/version/game-version.ts'
import { possibleReleases } from '../protocols/game/version/schema-choice.ts'
import { suggestion } from '../support/text.ts'
import { Trouble } from '../support/trouble.ts'
import { checkOptions, readSchema, VERSION_OPTIONS } from './arguments.ts'
import type { Bytes, VersionOptions } from './options.ts'

/** A record from `decode` or `dissect`, or just a name and fields. */
export interface PacketToEncode extends Partial<Omit<JsonRecord, 'name' | 'fields'>> {
  name: string
  fields: { readonly [name: string]: unknown } | null
}

/**
 * Returns a game packet's bytes, with its header. Without `gameVersion`, the record's own `protocol` counts.
 * Throws Trouble with the path of a value that does not fit.
 */
export function encode(packet: PacketToEncode, options: VersionOptions = {}): Bytes {
  checkOptions('encode', options, VERSION_OPTIONS)
  if (typeof packet?.name !== 'string') throw new Trouble('encode takes a packet as { name, fields }')
  const releases = releasesToTry({ ...options, gameVersion: options.gameVersion ?? packet.protocol })
  const names = (): string[] => releases.flatMap(({ packets }) => packets.flatMap((known) => known?.name ?? []))
  const name = releases[0].idOf(packet.name) === -1 ? packetNameFor(packet.name, names()) : packet.name
  let firstRefusal = null
  for (const { bytes, refusal } of encodings({ ...packet, name }, releases)) {
    if (refusal === null) return Buffer.from(bytes)
    firstRefusal ??= refusal
  }
  throw new Trouble(firstRefusal ?? `${releases[0].version} has no packet ${name}${suggestion(name, names())}`)
}

function releasesToTry({ gameVersion, schema }: VersionOptions): readonly Release[] {
  if (schema !== undefined) return [userRelease(readSchema(schema))]
  if (gameVersion === undefined) throw new Trouble('encode needs the option gameVersion, such as "1.21.50"')
  const releases = possibleReleases(parseGameVersion(String(gameVersion)))
  if (releases.length === 0) throw new Trouble(`bedshark has no layouts for protocol ${gameVersion}`)
  return releases
}
