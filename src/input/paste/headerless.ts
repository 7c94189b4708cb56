import type { GameOptions } from '../../protocols/game/game-dissector.ts'
import { packetNameFor } from '../../protocols/game/packet-names.ts'
import { bundledReleases, userRelease } from '../../protocols/game/releases.ts'
import { suggestion } from '../../support/text.ts'
import { Trouble } from '../../support/trouble.ts'
import { headerBytes } from '../log/entry-feed.ts'

const HIGHEST_ID = 0x3ff

/** Puts the header of the packet that `--packet` names before a body that was logged without one. */
export function withHeader(body: Buffer, nameOrId: string, { schema }: GameOptions): Buffer {
  const id = /^(\d+|0x[0-9a-f]+)$/i.test(nameOrId) ? Number(nameOrId) : idOf(nameOrId, schema)
  if (id > HIGHEST_ID) throw new Trouble(`--packet takes a name or an id up to ${HIGHEST_ID}; not ${nameOrId}`)
  return Buffer.concat([headerBytes(id), body])
}

function idOf(name: string, schema: unknown): number {
  const releases = schema === undefined ? bundledReleases() : [userRelease(schema)]
  const ids = new Map(
    releases.flatMap(({ packets }) => packets.flatMap((packet, id) => (packet ? [[packet.name, id] as const] : []))),
  )
  const names = [...ids.keys()]
  const id = ids.get(packetNameFor(name, names))
  if (id === undefined) throw new Trouble(`--packet: there is no game packet "${name}"${suggestion(name, names)}`)
  return id
}
