import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { LAYERS } from '../../../src/model/json.ts'
import { bedshark, records, sample, scratch } from '../../helpers/cli.ts'
import { pcapFile } from '../../helpers/frames.ts'
import * as game from '../../helpers/game-packets.ts'
import { CLIENT_GUID, pong } from '../../helpers/raknet-wire.ts'
import { packet } from '../../helpers/packet.ts'
import { Conversation } from '../../helpers/raknet.ts'
import { bytes, string } from '../../protocols/game/harness.ts'
import { jwt, login } from '../../protocols/game/logins.ts'
import { decodings } from './decodings.ts'

const XUID = '2535412345678901'
const UUID = '0f1e2d3c-4b5a-4978-8796-a5b4c3d2e1f0'
const UUID_BYTES = bytes(UUID.replaceAll('-', '')).swap64()
const PIXELS = Buffer.from('planted pixels!!')
/** Every planted text has the first of these in it. */
const PLANTED = [
  /planted/i,
  XUID,
  UUID.slice(0, 8),
  UUID_BYTES.toString('latin1'),
  '198.51.100',
  `${CLIENT_GUID}`,
  '987654321098',
]

const base64 = (json: object) => Buffer.from(JSON.stringify(json)).toString('base64')
const sign = (text: string) =>
  game.nbt({ id: 'Sign', x: 1, PlantedKey: true, FrontText: { Text: text, TextOwner: XUID } })

function recording(protocol: number): string {
  const talk = new Conversation({
    protocol,
    key: null,
    compression: 'none',
    client: '198.51.100.7:50000',
    server: '198.51.100.8:19132',
  })
  talk.datagram('s2c', pong('MCPE;Planted motd;766;1.21.50;1;9;987654321098765;Planted level;Survival;1;19132;19133;'))
  talk.handshake().connect().negotiate()
  const identity = {
    chain: [jwt({ extraData: { displayName: 'PlantedName', XUID, identity: UUID } }, 'PlantedPublicKey')],
  }
  const client = jwt({
    ServerAddress: 'planted.example.org:19132',
    DeviceId: UUID,
    DeviceModel: 'Planted phone',
    ClientRandomId: 987654321098,
    Nonce: 'planted',
    PlantedClaim: ['é\n"planted"'],
    SkinData: PIXELS.toString('base64'),
    SkinResourcePatch: base64({ geometry: { default: 'geometry.persona_planted0123456789' } }),
  })
  talk.send('c2s', login(protocol, identity, client)).secure()

  const packet = (name: string, given: Record<string, string | Buffer>) => game.packet(protocol, name, given)
  const biomes = protocol < 475 ? Buffer.alloc(256, 1) : game.biomes(1)
  const chunk = (...entities: Buffer[]) => packet('level_chunk', { payload: game.sized(biomes, '00', ...entities) })
  talk.send('s2c', packet('start_game', { world_name: string('Planted world'), level_id: string('planted=') }))
  talk.send('s2c', packet('add_player', { uuid: UUID_BYTES, username: string('PlantedName') }))
  talk.send('s2c', packet('show_profile', { xuid: string(XUID) }))
  talk.send('s2c', packet('transfer', { server_address: string('198.51.100.9') }))
  talk.send('s2c', packet('set_title', { text: string('Welcome back to the server, PlantedName') }))
  talk.send('s2c', packet('modal_form_request', { data: string('{"type":"modal","title":"Planted title"}') }))
  talk.send('c2s', packet('command_request', { command: string('/tell PlantedName a planted secret') }))
  talk.send('s2c', packet('block_entity_data', { nbt: sign('planted sign') }))
  talk.send('s2c', packet('block_entity_data', { nbt: game.nbt({ states: { planted_key: 'planted.example.org' } }) }))
  talk.send('s2c', chunk(sign('planted in a chunk')))
  talk.send('s2c', game.blobResponse([7n, bytes(game.subChunk(0, game.storage(0, [1])), sign('planted in a blob'))]))
  // Broken ones: a cut block entity, a cut text, spare bytes, and an id that no version has.
  talk.send('s2c', chunk(sign('planted'), sign('planted and then cut').subarray(0, -40)))
  talk.send('s2c', packet('show_profile', { xuid: string('planted and then cut') }).subarray(0, -4))
  talk.send(
    's2c',
    bytes(packet('set_time', {}), Buffer.from('planted spare')),
    bytes('ff07', Buffer.from('planted unknown')),
  )
  return scratch(`planted-${protocol}.pcap`, pcapFile(talk.frames))
}

const found = (output: string) =>
  PLANTED.filter((planted) => (typeof planted === 'string' ? output.includes(planted) : planted.test(output)))
const problems = (...args: string[]) =>
  JSON.parse(bedshark(['check', ...args, '--json']).stdout).map(({ code, name, field, count }: any) => [
    code,
    name,
    field,
    count,
  ])

describe.each([422, 766, 2169])('--anonymize at protocol %i', (protocol) => {
  const capture = recording(protocol)
  const everything = [capture, '--ndjson', '-x', '--layer', LAYERS.join()]

  test('prints nothing that was planted', () => {
    expect(found(decodings(bedshark(everything).stdout))).toEqual(PLANTED)
    expect(found(decodings(bedshark([...everything, '--anonymize']).stdout))).toEqual([])
    expect(found(bedshark(['stats', capture, '--json', '--anonymize']).stdout)).toEqual([])
  })

  test.each(['ndjson', 'pcapng'])('writes none of it to .%s, and keeps the problems', (ending) => {
    const path = scratch(`anonymized-${protocol}.${ending}`)
    bedshark([capture, '--anonymize', '-w', path])
    expect(found(decodings(readFileSync(path, 'latin1')))).toEqual([])
    expect(readFileSync(path).includes(Buffer.of(198, 51, 100))).toBe(false)
    expect(problems(capture).map(([code]: string[]) => code)).toEqual(
      expect.arrayContaining(['payload.short', 'game.short', 'game.spare']),
    )
    expect(problems(path)).toEqual(problems(capture))
  })
})

test('a name has one pseudonym within a run, and another in the next', () => {
  const capture = recording(766)
  const run = () =>
    Object.fromEntries(
      records(capture, '--anonymize', '--layer', 'game')
        .toReversed()
        .map((record) => [record.name, record]),
    )
  const { login, add_player, set_title, show_profile, level_chunk } = run()
  const { displayName, XUID, identity } = login.fields.identity.chain[0].claims.extraData
  expect(displayName).toMatch(/^[A-Z][a-z]{6}[A-Z][a-z]{3}$/)
  expect(add_player.fields).toMatchObject({ username: displayName, uuid: identity })
  expect(set_title.fields.text).toContain(` ${displayName}`)
  expect(level_chunk.content.block_entities[0]).toMatchObject({ id: 'Sign', x: 1, FrontText: { TextOwner: XUID } })
  expect(show_profile.fields.xuid).toBe(XUID)
  expect(run().login.fields.player).not.toBe(displayName)
})

test('a filter matches the real names', () => {
  const filter = 'add_player.username == "PlantedName" && ip.dst == 198.51.100.7'
  expect(records(recording(766), '--anonymize', '-Y', filter)).toHaveLength(1)
})

test("nothing of NetherNet's signalling stays", () => {
  const args = [sample('nethernet.pcap'), '--layer', 'discovery,signal,stun,dtls', '-c', '40']
  const telling =
    /"(?:source|sender_id|server_name|nonce|connection_id|ice_ufrag|username|address|xor_mapped_address|sha256_fingerprint)":"([^"]+)"/g
  const values = [...JSON.stringify(records(...args)).matchAll(telling)].map(([, value]) => value)
  const output = JSON.stringify(records(...args, '--anonymize', '-x'))
  expect(new Set(values).size).toBeGreaterThan(12)
  expect(values.filter((value) => output.includes(`"${value}"`))).toEqual([])
})

test('the pseudonym of a GUID fits 64 bits', () => {
  const guids = Array.from({ length: 20 }, (_, at) => 2n ** 64n - 1n - BigInt(at))
  const talk = new Conversation({ key: null })
  for (const guid of guids) {
    const datagram = pong('MCPE;motd')
    datagram.writeBigUInt64BE(guid, 9)
    talk.datagram('s2c', datagram)
  }
  const shown = records([scratch('guids.pcap', pcapFile(talk.frames)), '--anonymize']).map(({ fields }) =>
    BigInt(fields.server_guid),
  )
  expect(new Set(shown).size).toBe(guids.length)
  expect(shown.filter((guid) => guid >= 2n ** 64n || guids.includes(guid))).toEqual([])
})

test('a seed of 32 bits is replaced too', () => {
  const seed = (...flags) => records(sample('old.pcap'), '-Y', 'start_game', ...flags)[0].fields.seed
  expect(seed()).toBeTypeOf('number')
  expect(seed('--anonymize')).toBeTypeOf('number')
  expect(seed('--anonymize')).not.toBe(seed())
})

test('a problem does not quote the random of a DTLS handshake', () => {
  const [, random] = readFileSync(sample('nethernet.keys'), 'utf8').match(/ ([\da-f]{64}) /)!
  const args = [
    sample('nethernet.pcap'),
    '--keys',
    scratch('other.keys', `CLIENT_RANDOM ${'1'.repeat(64)} ${'2'.repeat(96)}\n`),
    '--ndjson',
    '-Y',
    'problems',
  ]
  expect(bedshark(args).stdout).toContain(random)
  const { stdout, stderr } = bedshark([...args, '--anonymize'])
  expect([stdout.includes('dtls.wrong_key'), (stdout + stderr).includes(random)]).toEqual([true, false])
})

function log(...packets: Buffer[]): string {
  const line = (bytes: Buffer) =>
    JSON.stringify({ connection: 1, direction: 's2c', protocol: 766, hex: bytes.toString('hex') })
  return scratch('log.ndjson', packets.map(line).join('\n'))
}
const anonymized = (packets: Buffer[], ...flags: string[]) =>
  records(log(...packets), '--anonymize', '-g', ...flags).map(({ fields }) => fields)

test.each([
  ['homes_zorbakwint', /^homes_(?!zorb)[a-z]{10}$/],
  ['voice.myzorbakwint2', /^voice\.my(?!zorb)[a-z]{10}2$/],
  ['https://cdn.meadow.example/u/1', /^(?!.*(meadow|example))/],
  ['meadow.example:19132', /^(?!.*meadow)/],
  ['meadow.net', /^(?!.*meadow)/],
  ['npc:ab1f3c52-9d47-4e8a-b3c1-7f20a94d5e68', /^(?!.*ab1f3c52)/],
  ['mob.zombie.say', /^mob\.zombie\.say$/],
])('the identifier %s, before the player Zorbakwint joins, becomes %s', (name, expected) => {
  const [sound] = anonymized([packet('play_sound', { name }), packet('add_player', { username: 'Zorbakwint' })])
  expect(sound.name).toMatch(expected)
})

test('in a stream, which is read once, an identifier loses a name from when that name is known', () => {
  const sound = packet('play_sound', { name: 'homes_zorbakwint' })
  const input = readFileSync(log(sound, packet('add_player', { username: 'Zorbakwint' }), sound))
  const { stdout } = bedshark(['-', '--anonymize', '-Y', 'play_sound', '-e', 'play_sound.name'], { input })
  expect(stdout.trimEnd().split('\n').at(-1)).toMatch(/^homes_(?!zorb)[a-z]{10}$/)
})

test("a player's name does not rename what the game declares", () => {
  const itemstates = [{ name: 'minecraft:shield' }]
  const [, start] = anonymized([packet('add_player', { username: 'Shield' }), packet('start_game', { itemstates })])
  expect(start.itemstates[0].name).toBe('minecraft:shield')
})

test("a map's pixels keep neither colour nor outline", () => {
  const map = (pixels: number[]) =>
    packet('clientbound_map_item_data', { update_flags: ['texture'], texture: { width: 2, height: 2, pixels } })
  const [first, second] = anonymized([map([0, 0xff112233, 0xff445566, 0]), map([0xff778899, 0, 0, 0xffaabbcc])])
  expect(first.texture.pixels).toHaveLength(4)
  expect(first).toEqual(second)
})

test('NBT longs stay only under known names, and a long score goes', () => {
  const nbt = { DiscordId: 801234567890123456n, Short: -70000n, UniqueID: 4294967297n }
  const entries = [{ score: 481516 }, { score: 15 }]
  const [entity, scores] = anonymized([packet('block_entity_data', { nbt }), packet('set_score', { entries })])
  expect(Object.values(entity.nbt).map((value, at) => value === `${Object.values(nbt)[at]}`)).toEqual([
    false,
    false,
    true,
  ])
  expect(scores.entries.map(({ score }: any, at: number) => score === entries[at].score)).toEqual([false, true])
})

test.each(['#$%&!?', 'a.b-c', 'x'.repeat(9e6)])('typed text %# becomes letters', (message) => {
  const [text] = anonymized([packet('text', { type: 'chat', source_name: 'Alice', message })])
  expect([text.message.length, /[^a-z]/.test(text.message), text.message === message]).toEqual([
    message.length,
    false,
    false,
  ])
})

test('--keep leaves a field, and refuses a path that names none', () => {
  const kick = packet('disconnect', { message: 'Bad packet 12', filtered_message: 'Bad packet 13' })
  const [fields] = anonymized([kick], '--keep', 'disconnect.message')
  expect([fields.message, fields.filtered_message.includes('packet')]).toEqual(['Bad packet 12', false])
  expect(bedshark([log(kick), '--anonymize', '--keep', 'disconnect.mesage']).stderr).toContain('there is no field')
  expect(bedshark([log(kick), '--keep', 'disconnect.message']).stderr).toContain('add --anonymize')
})

test.each([[[]], [['--anonymize']]])('the hint at another version survives -w with %j', (flags) => {
  const texture_packs = [{ uuid: UUID, version: '1.0.0', content_key: 'the-key-of-the-pack' }]
  const original = log(packet('resource_packs_info', { texture_packs }, '1.21.20'))
  const copy = scratch('hint.ndjson')
  bedshark([original, '-w', copy, '--force', ...flags])
  for (const path of [original, copy])
    expect(records(path)[0].problems[0].message).toContain('it reads exactly as 1.21.20')
})

test.each([1, 2])('a packet with %i wrong blobs of three has one problem, also when it is anonymized', (wrong) => {
  // A sub-chunk with no layers, and its hash as Python's xxhash gives it.
  const hashes = [0, 1, 2].map((index) => 5908083164086853007n + BigInt(index < 3 - wrong ? 0 : index))
  const blobs = hashes.map((hash) => ({ hash: `${hash}`, payload: '090000' }))
  const hex = packet('client_cache_miss_response', { blobs }).toString('hex')
  const input = `${JSON.stringify({ direction: 's2c', protocol: 766, hex })}\n`
  for (const flags of [[], ['--anonymize']]) {
    const groups = JSON.parse(bedshark(['check', '-', '--json', ...flags], { input }).stdout)
    expect(groups).toMatchObject([{ code: 'session.blob_hash', field: 'blobs', count: 1 }])
  }
})
