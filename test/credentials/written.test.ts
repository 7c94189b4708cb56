import { readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { bedshark, records } from '../helpers/cli.ts'
import {
  biomes,
  blobResponse,
  HASHES,
  hashedStart,
  levelChunk,
  storage,
  subChunk,
  subChunks,
} from '../helpers/game-packets.ts'
import { noise } from '../helpers/nethernet-wire.ts'
import { packet } from '../helpers/packet.ts'
import { bytes } from '../protocols/game/harness.ts'
import { jwt, login } from '../protocols/game/logins.ts'
import { chat, command, fromServer, logOf, says, textsOf, type Sent } from './session.ts'

function copyOf(path: string, ending = 'ndjson', ...flags: string[]): string {
  const copy = `${path}.${flags.length}.${ending}`
  expect(bedshark([path, '-w', copy, ...flags]).status).toBe(0)
  return copy
}
/** All that a file holds: as it stands, as its packets' bytes, and as their fields. */
function contentsOf(path: string): string {
  const file = path.endsWith('.gz') ? gunzipSync(readFileSync(path)) : readFileSync(path)
  const packets = records(path, '--reveal', '-x')
  return file.toString() + JSON.stringify(packets) + packets.map(({ hex }) => Buffer.from(hex ?? '', 'hex'))
}
const diff = (...args: string[]) => bedshark(['diff', ...args])

const IDS = {
  XUID: '2535412345678901',
  DeviceId: '85e021de-8ccc-3e3d-bd81-cb34a3d39dbf',
  PlayFabId: 'c77a5d40f1203a7b',
  ServerAddress: 'staging.example.net:19132',
  ProxiedFor: '203.0.113.77',
  ClientRandomId: 1798618307479,
}
const OTHER_DEVICE = '0f3a9c1e5b7d4f2a8c6e0b1d3f5a7c9e'
function joining(xuidInChat = IDS.XUID): Sent[] {
  const { XUID, ...client } = IDS
  const geometry = Buffer.from(`{"geometry":"geometry.persona_${IDS.PlayFabId}-0"}`).toString('base64')
  const claims = { ...client, SkinId: `Custom${IDS.DeviceId}`, SkinResourcePatch: geometry, DeviceOS: 7 }
  const addPlayer = fromServer('add_player', { username: 'Bob', device_id: OTHER_DEVICE })
  return [
    {
      direction: 'c2s',
      bytes: login(766, { chain: [jwt({ extraData: { displayName: 'Alice', XUID } })] }, jwt(claims)),
    },
    fromServer('player_skin', { skin: { skin_id: `Custom${OTHER_DEVICE}` } }),
    addPlayer,
    { ...addPlayer, bytes: addPlayer.bytes.subarray(0, -5) },
    fromServer('text', { type: 'chat', source_name: 'Alice', message: 'hi', xuid: xuidInChat }),
    says(`Alice joined from ${IDS.ProxiedFor}`),
  ]
}

describe.each(['ndjson', 'ndjson.gz', 'pcapng'])('-w to .%s', (ending) => {
  test("holds no player's id or address, and still matches its capture", () => {
    const capture = logOf(...joining())
    const copy = copyOf(capture, ending)
    const [written, revealed] = [copy, copyOf(capture, ending, '--reveal')].map(contentsOf)
    for (const id of [...Object.values(IDS), OTHER_DEVICE]) {
      expect(revealed).toContain(String(id))
      expect(written).not.toContain(String(id))
    }
    const { claims } = records(copy)[0].fields.client
    expect(Buffer.from(claims.SkinResourcePatch, 'base64').toString()).toBe('{"geometry":"geometry.persona_"}')
    expect(claims.DeviceOS).toBe(7)
    for (const flags of [[], ['--strict'], ['--reveal']]) expect(diff(capture, copy, ...flags).status).toBe(0)
    expect(diff(copy, logOf(...joining('undefined'))).status).toBe(1)
  })

  test('masks a password from the start, also where its packet was written long before', () => {
    const filler = Array.from({ length: 40 }, (_, at) => says(noise(`filler ${at}`, 5000).toString('hex')))
    const early = [chat('hunter2'), says('<Alice> hunter2'), ...filler, command('/lgoin apple'), chat('an apple a day')]
    const capture = logOf(...early, command('/changepassword hunter2 apple'))
    const copy = copyOf(capture, ending)
    expect(textsOf(capture)[0]).toBe('hunter2')
    expect(contentsOf(copy)).not.toContain('hunter2')
    expect(textsOf(copy).toSpliced(2, filler.length)).toEqual([
      '[masked]',
      '<Alice> [masked]',
      '/lgoin [masked]',
      'an apple a day',
      '/changepassword [masked]',
    ])
    expect(diff(copy, capture).status).toBe(0)
    expect(contentsOf(copyOf(capture, ending, '-Y', 'text'))).not.toContain('hunter2')
  })
})

test.each([
  ['§a', IDS.XUID],
  ['§7', IDS.XUID],
  ['§e', IDS.DeviceId],
  ['§b', IDS.PlayFabId],
  ['\\u00a7a', IDS.XUID],
  ['\\u003e', IDS.PlayFabId],
  ['::ffff:', IDS.ProxiedFor],
])('-w blanks an id that follows %s: %s', (lead, id) => {
  const copy = copyOf(logOf(joining()[0], says(`Seen: ${lead}${id}`)))
  expect(textsOf(copy)[1]).toBe(`Seen: ${lead}[masked]`)
})

describe("-w blanks the Xbox id of a sign's writer in a chunk", () => {
  const sign = (Text: string) =>
    packet('block_entity_data', { nbt: { id: 'Sign', x: 1, y: 2, z: 3, Text, TextOwner: IDS.XUID } }).subarray(4)
  const stone = subChunk(-4, storage(0, [HASHES.stone]))
  const ways: Record<string, (blockEntity: Buffer) => Buffer[]> = {
    inline: (blockEntity) => [levelChunk(0, 0, 1, bytes(stone, biomes(1), '00', blockEntity))],
    'on request': (blockEntity) => [subChunks(0, 0, [-4, 1, bytes(stone, blockEntity)])],
    cached: (blockEntity) => [levelChunk(0, 0, 0, bytes('00', blockEntity), [6n]), blobResponse([6n, biomes(1)])],
  }

  test.each(Object.keys(ways))('%s', (way) => {
    const session = (text: string) =>
      logOf(...[hashedStart(), ...ways[way](sign(text))].map((bytes): Sent => ({ direction: 's2c', bytes })))
    const [capture, changed] = [session('Shop'), session('Bank')]
    const [copy, frames] = [copyOf(capture), copyOf(capture, 'pcapng')]
    for (const written of [contentsOf(copy), contentsOf(frames)]) {
      expect(written).toContain('Shop')
      for (const form of [IDS.XUID, Buffer.from(IDS.XUID).toString('hex')]) expect(written).not.toContain(form)
    }
    for (const flags of [[], ['--unordered', 'chunks']]) {
      expect(diff(copy, capture, ...flags).status).toBe(0)
      expect(diff(copy, changed, ...flags).status).toBe(1)
    }
  })
})

test("a list item is not taken for an id because of an earlier Login's claims", () => {
  const logins = [
    { DeviceOS: 7, GuiScale: 0, UIProfile: 0 },
    { DeviceOS: 7, Pieces: ['forward_cap'] },
  ].map((claims, at): Sent => ({ direction: 'c2s', connection: at + 1, bytes: login(766, { chain: [] }, jwt(claims)) }))
  expect(readFileSync(copyOf(logOf(...logins), 'pcapng'), 'latin1')).toContain('"Pieces":["forward_cap"]')
})

describe('diff', () => {
  const session = (password: string, token: string) =>
    logOf(command(`/login ${password}`), says(`Open https://shop.example/?token=${token}`))

  test('reports that two passwords differ, and shows neither', () => {
    const [first, second] = [session('hunter2', 'abcdef12'), session('sesame7', 'abcdef12')]
    for (const format of ['text', 'json', 'markdown', 'junit']) {
      const { status, stdout } = diff(first, second, '-T', format)
      expect(status).toBe(1)
      expect(stdout).not.toMatch(/hunter2|sesame7/)
    }
    expect(diff(first, second).stdout).toContain('the masked values differ')
  })

  test('passes tokens that differ in every run, but not one that is missing', () => {
    expect(diff(session('hunter2', 'abcdef12'), session('hunter2', '34ghijklm')).status).toBe(0)
    expect(diff(session('hunter2', 'abcdef12'), session('hunter2', 'undefined')).status).toBe(1)
  })

  test('compares the text around a blank', () => {
    const copy = copyOf(logOf(command('/login hunter2'), says('Hello hunter2, welcome')))
    expect(diff(copy, logOf(command('/login sesame7'), says('Hello sesame7, welcome'))).status).toBe(0)
    expect(diff(copy, logOf(command('/login hunter2'), says('Hello hunter2, goodbye'))).status).toBe(1)
  })
})
