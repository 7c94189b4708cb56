import { describe, expect, test } from 'vitest'
import { bytes, codes, connect, decode, schemaOf, string, varint } from './harness.ts'
import { jwt, login, SIGNATURE, tokens } from './logins.ts'
import { sweep } from '../../helpers/scale.ts'

const CHAIN = {
  chain: [jwt({ certificateAuthority: true }), jwt({ identityPublicKey: 'KEY', extraData: { displayName: 'Alex' } })],
}
const CLIENT = jwt(
  '{"GameVersion":"1.21.50","DeviceModel":"Pixel","ClientRandomId":-9007199254740993,"SkinId":"a\\":1234567890123456789"}',
)
const LOGIN = login(766, CHAIN, CLIENT)
const SERVER_TOKEN = jwt({ salt: 'AAECAw' }, 'SERVER-KEY')
const HANDSHAKE = bytes('03', string(SERVER_TOKEN))

/** Whether any ten characters of the signature show, as text or as hex. */
function leaks(record: unknown) {
  const printed = JSON.stringify(record)
  return [0, 10, 20]
    .map((at) => SIGNATURE.slice(at, at + 10))
    .some((piece) => printed.includes(piece) || printed.includes(Buffer.from(piece).toString('hex')))
}

describe('Login', () => {
  test.each([
    ['a chain', CHAIN],
    ['a certificate', { AuthenticationType: 2, Certificate: JSON.stringify(CHAIN), Token: '' }],
    ['a token', { AuthenticationType: 2, Certificate: '{"chain":[""]}', Token: jwt({ cpk: 'KEY', xname: 'Alex' }) }],
  ])('is opened from %s', (_, identity) => {
    const { send, connection } = connect()
    const record = send(login(766, identity, CLIENT))
    expect(record).toMatchObject({
      name: 'login',
      problems: [],
      summary: 'Alex, version 1.21.50, protocol 766',
      negotiation: { kind: 'login', protocol: 766, publicKey: 'KEY' },
      fields: {
        tokens: { identity: '[masked]', client: '[masked]' },
        player: 'Alex',
        game_version: '1.21.50',
        device: 'Pixel',
        public_key: 'KEY',
        client: { header: { x5u: 'HEADER-KEY' }, claims: { DeviceModel: 'Pixel' } },
      },
    })
    expect(connection).toMatchObject({ protocol: 766, gameVersion: '1.21.50', player: 'Alex' })
    expect(leaks(record)).toBe(false)
  })

  test('keeps the names of its claims, and every digit', () => {
    const { fields } = connect().send(LOGIN)
    expect(fields.identity.chain[1].claims.extraData).toEqual({ displayName: 'Alex' })
    expect(fields.client.claims).toMatchObject({
      ClientRandomId: '-9007199254740993',
      SkinId: 'a":1234567890123456789',
    })
  })

  test('shows its tokens when they are revealed', () => {
    expect(connect({ reveal: true }).send(LOGIN).fields.tokens).toEqual({
      identity: JSON.stringify(CHAIN),
      client: CLIENT,
    })
  })

  test("of a sub-client is opened too, and is not the connection's player", () => {
    const { send, connection } = connect({ gameVersion: '766' })
    expect(send(bytes('de08', tokens(CHAIN, CLIENT)))).toMatchObject({
      name: 'sub_client_login',
      sender: 1,
      fields: { player: 'Alex' },
    })
    expect(connection.player).toBeNull()
  })

  test('gives its negotiation however much of the rest is broken', () => {
    expect(connect().send(LOGIN.subarray(0, 5)).negotiation).toEqual({ kind: 'login', protocol: 766, publicKey: null })
    expect(connect().send(LOGIN.subarray(0, -40)).negotiation).toEqual({
      kind: 'login',
      protocol: 766,
      publicKey: 'KEY',
    })
    expect(connect().send(login(390, CHAIN, CLIENT)).negotiation).toEqual({
      kind: 'login',
      protocol: 390,
      publicKey: 'KEY',
    })
  })

  test('names the token that cannot be opened, and opens the other', () => {
    const record = connect().send(login(766, '{', CLIENT))
    expect(record.problems).toMatchObject([{ code: 'game.token', field: 'tokens.identity', offset: 7 }])
    expect(record.fields.game_version).toBe('1.21.50')
  })

  test('may hold a claim of millions of digits', () => {
    const digits = '1'.repeat(12_000_000)
    expect(connect().send(login(766, CHAIN, jwt({ digits }))).fields.client.claims.digits === digits).toBe(true)
  })

  test('has limits on its claims', () => {
    const nested = (depth: number) =>
      connect().send(login(766, CHAIN, jwt(`{"a":${'['.repeat(depth)}${']'.repeat(depth)}}`)))
    expect(codes(nested(600))).toEqual(['limit.record'])
    expect(nested(1_000_000).problems[0].message).toContain('holds more values than the limit')
  })
})

test('the handshake is opened, and gives its key and salt', () => {
  const record = decode('766', HANDSHAKE)
  expect(record.negotiation).toEqual({ kind: 'handshake', publicKey: 'SERVER-KEY', salt: bytes('00010203') })
  expect(record.fields).toEqual({
    token: '[masked]',
    public_key: 'SERVER-KEY',
    header: { alg: 'ES384', x5u: 'SERVER-KEY' },
    claims: { salt: 'AAECAw' },
  })
})

describe('no token shows', () => {
  test('from inside a claim', () => {
    const claims = { DeviceModel: SERVER_TOKEN, [SERVER_TOKEN]: [`Bearer ${SERVER_TOKEN}`], signedToken: SIGNATURE }
    const { send, connection } = connect()
    expect(leaks([send(login(766, { Token: jwt({ xname: SERVER_TOKEN }) }, jwt(claims))), connection.player])).toBe(
      false,
    )
    expect(connect({ reveal: true }).send(login(766, CHAIN, jwt(claims))).fields.client.claims).toEqual(claims)
  })

  test.each([
    ['Login', LOGIN],
    ['the handshake', HANDSHAKE],
  ])('when %s is cut or changed at any byte, or comes under any id', (_, packet) => {
    const { send } = connect({ gameVersion: '766' })
    const broken = sweep([...packet.keys()]).flatMap((at) => [
      packet.subarray(0, at),
      ...[0, 0x2e, 0xff, packet[at] ^ 1].map((byte) => Buffer.from(packet).fill(byte, at, at + 1)),
    ])
    const renumbered = Array.from({ length: 330 }, (_, id) => bytes(varint(id), packet.subarray(1)))
    expect([...broken, ...renumbered].map((each) => send(each, 's2c')).filter(leaks)).toEqual([])
  })
})

describe('other credentials', () => {
  const packs = (version: Buffer) =>
    bytes(
      '06 000000',
      '00'.repeat(16),
      '00 0100',
      '11'.repeat(16),
      version,
      '00'.repeat(8),
      string('SECRET-KEY'),
      string('sub'),
      '00 000000',
      string('https://cdn/SECRET'),
    )

  test('are masked unless revealed', () => {
    const packet = packs(string('1.0.0'))
    expect(decode('766', packet)).toMatchObject({
      fields: {
        texture_packs: [{ version: '1.0.0', content_key: '[masked]', sub_pack_name: 'sub', cdn_url: '[masked]' }],
      },
      problems: [],
    })
    expect(decode('766', packet, { reveal: true }).fields.texture_packs[0].content_key).toBe('SECRET-KEY')
    expect(decode('766', bytes('5c 01', string('SECRET'))).fields).toEqual({ receipts: ['[masked]'] })
  })

  test('include the download links of older versions', () => {
    const { fields } = decode('1.20.61', bytes('06 000000 0000 0000 01', string('pack'), string('https://cdn/SECRET')))
    expect(fields.resource_pack_links).toEqual([{ id: 'pack', url: '[masked]' }])
  })

  test('stay masked when a wrong length pulls one into another string', () => {
    const packet = packs(bytes('18', Buffer.from('1.0.0')))
    expect(decode('766', packet, { reveal: true }).fields.texture_packs[0].version).toContain('SECRET-KEY')
    expect(JSON.stringify(decode('766', packet))).not.toContain('SECRET')
  })

  test("are masked in a user's schema", () => {
    const schema = schemaOf(['content_key', 'session_token', 'motd'].map((name) => ({ name, type: 'string' })))
    const { fields } = connect({ schema }).send(bytes('64 0161 0162 0163'))
    expect(fields).toEqual({ content_key: '[masked]', session_token: '[masked]', motd: 'c' })
  })

  test('are not seen in ordinary text', () => {
    const command = '/say options.keyJump.description_of_the_key.label'
    expect(decode('766', bytes('4d', string(command))).fields.command).toBe(command)
  })
})
