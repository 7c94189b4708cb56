import { describe, expect, test } from 'vitest'
import { dissect } from '../../src/index.ts'
import { LAYERS } from '../../src/model/json.ts'
import { WITH_NAMES } from '../../src/analysis/anonymize/allowed.ts'
import { idsOf, WITH_SECRET_FIELDS, WITH_TOKENS, WITH_TYPED_TEXT } from '../../src/credentials/secrets.ts'
import { bundledReleases } from '../../src/protocols/game/layout/releases.ts'
import { sample, scratch } from '../helpers/cli.ts'
import { pcapFile } from '../helpers/frames.ts'
import { Conversation } from '../helpers/raknet.ts'
import { bytes, connect, string } from '../protocols/game/harness.ts'
import { jwt, login, SIGNATURE } from '../protocols/game/logins.ts'

// Packets of 1.21.50.
const command = (line: string) => bytes('4d', string(line), '00', '00'.repeat(16), '00 00 00')
const chat = (message: string) => bytes('09 01 00', string('Steve'), string(message), '00 00 00')
const form = (id: number, json: object) => bytes('64', Buffer.of(id), string(JSON.stringify(json)))
const answer = (id: number, values: unknown[]) => bytes('65', Buffer.of(id, 1), string(JSON.stringify(values)), '00')
const input = (text: string, more = {}) => ({ type: 'input', text, ...more })
const custom = (title: string, ...content: object[]) => ({ type: 'custom_form', title, content })
const session = (options = {}) => connect({ gameVersion: '1.21.50', hex: true, ...options })
const textOf = (hex?: string) => Buffer.from(hex!, 'hex').toString()

describe('typed passwords', () => {
  test.each([
    ['/login hunter2', '/login [masked]', '/login *******'],
    ['/L pässwörd ', '/L [masked] ', '/L ********** '],
    ['/authme:register abc abc', '/authme:register [masked]', '/authme:register *******'],
    ['changepassword old new', 'changepassword [masked]', 'changepassword *******'],
    ['/login', '/login', '/login'],
    ['/list all', '/list all', '/list all'],
  ])('the command %j', (line, shown, blanked) => {
    const record = session().send(command(line))
    expect(record.fields.command).toBe(shown)
    expect(record.hex).toBe(command(blanked).toString('hex'))
    expect(session({ reveal: true }).send(command(line)).fields.command).toBe(line)
  })

  test.each([
    ['.login hunter2', '.login [masked]'],
    ['login hunter2', 'login [masked]'],
    ['<Steve> §7/reg hunter2 hunter2', '<Steve> §7/reg [masked]'],
    ['Use /login <password> or /register to play', 'Use /login <password> or /register to play'],
    ['login is slow for me today', 'login is slow for me today'],
  ])('the chat line %j', (line, shown) => {
    expect(session().send(chat(line), 's2c').fields.message).toBe(shown)
  })

  test('an echo is masked, also inside JSON', () => {
    const { send } = session()
    send(command('/register hun"ter2 1234'))
    expect(send(chat('PIN §c1234, not 12345'), 's2c').fields.message).toBe('PIN §c[masked], not 12345')
    expect(JSON.stringify(send(form(1, { type: 'modal', content: 'Yours is hun"ter2' }), 's2c'))).not.toMatch(
      /hun|ter2/,
    )
  })

  test.each([
    [custom('Login', input('Name'), input('§lPassword'), input('Once again')), '["Steve","[masked]","[masked]"]'],
    [custom('Bank', input('Name'), input('', { placeholder: 'PIN' }), input('Town')), '["Steve","[masked]","c\\"d"]'],
    [custom('Enter your code', input(''), input(''), input('')), '["[masked]","[masked]","[masked]"]'],
    [custom('Shop', input('Name'), input('Item'), input('Shipping')), '["Steve","hunter2","c\\"d"]'],
  ])('the answer to form %#', (asked, shown) => {
    const { send } = session()
    send(form(7, asked), 's2c')
    expect(send(answer(7, ['Steve', 'hunter2', 'c"d'])).fields.data).toBe(shown)
  })

  test('every input is masked if the form was not seen, or may have been replaced in a gap', () => {
    const { send } = session()
    expect(send(answer(7, ['one', true, 3])).fields.data).toBe('["[masked]",true,3]')
    send(form(7, custom('Shop', input('Name'))), 's2c')
    send(chat('hi'), 's2c', true)
    expect(send(answer(7, ['two'])).fields.data).toBe('["[masked]"]')
  })

  test.each([
    ['a cut packet', '1.21.50', (password: string) => command(`/l ${password}`).subarray(0, 11)],
    ['spare bytes', '1.21.50', (password: string) => bytes(command(`/l ${password}`), 'ff')],
    ['text that is not UTF-8', '1.21.50', (word: string) => bytes('4d 0b', Buffer.from(`/l ${word}`), 'ff')],
    ['a broken id', '1.21.50', (password: string) => bytes('ff07', command(`/l ${password}`).subarray(1))],
    ['a version with no schema', '390', (password: string) => command(`/l ${password}`)],
    ['a form in such a version', '390', (password: string) => answer(1, [password])],
  ])('nothing in the record depends on the password, with %s', (_, gameVersion, packet) => {
    const [one, other] = ['hunter2', 'sesame7'].map((password) => session({ gameVersion }).send(packet(password)))
    expect(one.sha256).toBeDefined()
    expect(one).toEqual(other)
  })
})

test('a token as an NBT name is masked in the fields, the problem and the bytes', () => {
  const packet = bytes('38 000000 0a00 0a', string(jwt({ sub: 'someone' })), '08 0161 7f')
  const record = session().send(packet, 's2c')
  expect(record.fields.nbt).toEqual({ '[masked]#1': {} })
  expect(record.problems[0].field).toBe('nbt.[masked]')
  expect(JSON.stringify(record) + textOf(record.hex)).not.toContain(SIGNATURE)
})

test('a blanked Login reads as the original does, and holds no secret claim', () => {
  const packet = login(766, { chain: [jwt({ extraData: { displayName: 'Steve' } })] }, jwt({ AccessToken: 'opaque' }))
  const record = session().send(packet)
  const blanked = Buffer.from(record.hex!, 'hex')
  expect(blanked.toString()).not.toContain(SIGNATURE)
  expect(session().send(blanked)).toEqual(record)
  expect(session({ reveal: true }).send(blanked).fields.client.claims).toEqual({ AccessToken: '******' })
})

describe('the bytes of every layer', () => {
  async function bytesByLayer(capture: string, reveal: boolean) {
    const found: Record<string, string> = {}
    for await (const { layer, hex } of dissect(capture, { layers: LAYERS, hex: true, reveal })) {
      found[layer] = (found[layer] ?? '') + Buffer.from(hex!, 'hex').toString('latin1')
    }
    return found
  }
  const holding = (layers: Record<string, string>, secret: string) =>
    Object.keys(layers).filter((layer) => layers[layer].includes(secret))

  test('on RakNet with no cipher and no compression', async () => {
    const talk = new Conversation({ key: null, compression: 'none' }).open()
    talk.send('c2s', command('/login hunter2'))
    const capture = scratch('password.pcap', pcapFile(talk.frames))
    const [masked, revealed] = [await bytesByLayer(capture, false), await bytesByLayer(capture, true)]
    expect(holding(revealed, 'hunter2').sort()).toEqual(['batch', 'game', 'raknet', 'udp'])
    expect(holding(masked, 'hunter2')).toEqual([])
    for (const layer in revealed) expect(masked[layer].length).toBe(revealed[layer].length)
  })

  test('on NetherNet', async () => {
    const [masked, revealed] = await Promise.all(
      [false, true].map((reveal) => bytesByLayer(sample('nethernet.pcap'), reveal)),
    )
    const secrets = [
      /ice-pwd:(\S+)/.exec(revealed.signal)![1],
      /eyJ[\w-]+\.[\w-]+\.([\w-]{40})/.exec(revealed.game)![1],
    ]
    for (const secret of secrets) expect(holding(masked, secret)).toEqual([])
    // The sample's Login is compressed, so only its size shows that what carries it is blank.
    for (const layer of ['dtls', 'sctp']) expect(masked[layer]).toContain('*'.repeat(1000))
  })
})

test('the lower layers know the id of every packet that holds a credential', () => {
  const known = { ...WITH_SECRET_FIELDS, ...WITH_TOKENS, ...WITH_TYPED_TEXT, ...WITH_NAMES }
  const releases = bundledReleases()
  for (const { packets } of [releases[0], releases.at(-1)!]) {
    packets.forEach((packet, id) => {
      if (packet && packet.name in known) expect(known[packet.name]).toBe(id)
      if (['declared_fields', 'mask_all_if_malformed'].includes(packet?.layout().type.credentialRisk ?? ''))
        expect(idsOf(known)).toContain(id)
    })
  }
})
