import { describe, expect, test } from 'vitest'
import { records } from '../helpers/cli.ts'
import { answer, chat, command, form, fromServer, logOf, says, textsOf, type Sent } from './session.ts'

const last = (...sent: Sent[]) => textsOf(logOf(...sent)).at(-1)
/** In the cases below, «…» marks what must be masked. */
const typed = (line: string) => line.replace(/[«»]/g, '')
const shown = (line: string) => line.replace(/«[^»]*»/g, '[masked]')
const expectLast = (before: Sent[], send: (line: string) => Sent, line: string) =>
  expect(last(...before, send(typed(line)))).toBe(shown(line))

describe('a command', () => {
  test.each([
    '/change-password «apple pear»',
    '/trocarsenha «apple pear»',
    '/ЛОГИН «apple»',
    '/登录 «apple»',
    '/account login «apple»',
    '/l «apple»',
    '/verify «481516»',
    '/discord:link «QWER-TYUI»',
    '/cracked «Tr0ub4dor» now',
    '/wsserver ws://me:«apple»@192.0.2.9/?room=1&token=«abcdef12»',
    '/setpin «4821»',
    '/log in «apple»',
    '/x «p4ssw0rd»',
    '/island warp Farm2024x',
    '/queue skywars2v2',
    '/l hello everyone',
    '/log show errors',
    '/pin 3',
    '/battlepass claim',
    '/tp Notch2011x',
    '/msg Bob login failed',
    '/shop buy minecraft:music_disc_11 100000',
  ])('%s', (line) => expectLast([], command, line))

  const parameter = (parameter_name: string, enumIndex?: number) =>
    enumIndex === undefined
      ? { parameter_name, value_type: 'string', enum_type: 'valid' }
      : { parameter_name, value_type: enumIndex, enum_type: 'enum' }
  const declaring = (name: string, alias: number, ...overloads: object[][]) => ({
    name,
    alias,
    overloads: overloads.map((parameters) => ({ parameters })),
  })
  const declared = fromServer('available_commands', {
    values_len: 3,
    enum_values: ['open', 'rename', 'v'],
    enums: ['open', 'rename', 'aliases'].map((name, at) => ({ name, values: [at] })),
    command_data: [
      declaring(
        'vault',
        2,
        [parameter('action', 0), parameter('id'), parameter('oldPassword')],
        [parameter('action', 1), parameter('id'), parameter('title')],
      ),
      declaring('l', -1, [parameter('message')]),
      declaring('cracked', -1, [parameter('args')]),
    ],
  })

  test.each([
    '/vault open main «apple»',
    '/v OPEN main «apple»',
    '/vault rename main Tr0ub4dor',
    '/l hello',
    '/cracked «Tr0ub4dor»',
  ])('as the server declared it: %s', (line) => expectLast([declared], command, line))

  test('a list of commands that is cut at any byte stops nothing', () => {
    const cut = Array.from(declared.bytes.keys(), (length) => ({
      ...declared,
      bytes: declared.bytes.subarray(0, length + 1),
    }))
    expectLast(cut, command, '/login «apple»')
  })

  test('that the server asked for', () => {
    expectLast([says('§cUse /unlock <§lcontraseña>')], command, '/unlock «apple»')
    expectLast([says('Use /unlock <chest>. Keep your password safe')], command, '/unlock apple')
  })

  test("never masks a known player's name for its look", () => {
    expectLast([], command, '/duel «Xx9DarkLord»')
    expectLast([fromServer('add_player', { username: 'Xx9DarkLord' })], command, '/duel Xx9DarkLord')
  })
})

describe('a chat line', () => {
  test.each([
    ['Please type your password in chat', '«correct horse»'],
    ['§eDigite sua §lsenha', '«apple»'],
    ['Введите пароль', '«apple»'],
    ['ᴇɴᴛᴇʀ ʏᴏᴜʀ ᴘᴀꜱꜱᴡᴏʀᴅ', '«apple»'],
    ['We sent you a code', '«4815»'],
    ['Use /login <password>', 'login «apple»'],
    ['Use /login <password>', 'hello'],
    ['Never type your password in chat', 'hello'],
    ['<Bob> type your password in chat', 'nice try'],
    ['Enter the secret room', 'where'],
    ['Welcome', '«Hunter2secret»'],
    ['Welcome', 'Steve2010'],
    ['Welcome', 'login failed'],
    ['Welcome', 'login failed again'],
  ])('after %j: %s', (prompt, line) => expectLast([says(prompt)], chat, line))

  test('a prompt holds for one line of one player', () => {
    const prompt = says('Type your password')
    expectLast([prompt, chat('apple')], chat, 'hello')
    expectLast([{ ...prompt, connection: 2 }], chat, 'hello')
    expectLast([prompt, chat('apple'), says('Once more')], chat, '«apple»')
    expectLast([prompt, chat('apple'), says('Now repeat it')], chat, '«appel»')
    expectLast([prompt, chat('appel'), says('§cWrong!')], chat, '«apple»')
    expectLast([chat('Paris'), says('§cWrong!')], chat, 'Rome')
    expectLast([prompt, chat('apple')], says, '<Alice> «apple»')
  })
})

test.each([
  [form('Change password', 'Old password', 'New one'), '["«apple»","«pear»"]'],
  [form('Login', 'User name', 'Authenticator'), '["apple","«pear»"]'],
  [form('Giriş', 'E-mail', 'ŞİFRE'), '["apple","«pear»"]'],
  [form('Shop', 'Colour code', 'ᴘᴀꜱꜱᴡᴏʀᴅ'), '["apple","«pear»"]'],
  [form('Shop', 'Item', 'Note'), '["apple","«Tr0ub4dor»"]'],
])('the answer to form %#', (asked, line) => expectLast([asked], (json) => answer(...JSON.parse(json)), line))

describe("the server's text", () => {
  test.each([
    'You received a diamond sword',
    'Mine 10 diamonds',
    'Wrong password, diamond is not for you',
    'Your password is «diamond»',
    'Password changed to: §a«diamond»',
    'Alice issued command: /l «diamond»',
    'Bob issued command: /login «emerald»',
    'Unknown command: login «diamond». Check it',
    'Unexpected argument at "/login >>«diamond»<<"',
    'Your temporary password is «Xk29fjq1».',
    'Your verification code: §e«481516»',
    'Error code: 481516',
    'Usage: /login password',
    'Use /pin 3 to pin a quest',
    'Open https://shop.example/?user=Alice&access_token=«abcdef12» now',
    'Open https://shop.example/?token=undefined',
    'otpauth://totp/x?secret=«JBSWY3DPEHPK3PXP»',
    '{"link":"https://a.example/?key=«abcdef12»","password":"«pear»","tokens":"5"}',
  ])('after /login diamond: %s', (line) => expectLast([command('/login diamond')], says, line))

  test.each([
    ['hunter2', '{"text":"\\u00a7c«hunter2»"}'],
    ['sénha/123', '{"text":"«s\\u00e9nha\\/123»"}'],
    ['tom&jerry1', '{"text":"«tom\\u0026jerry1»"}'],
  ])("%s is masked in JSON with PHP's or Go's escapes", (password, json) =>
    expectLast([command(`/login ${password}`)], says, json),
  )

  test('a token in the reason of a violation is masked', () => {
    const violation = fromServer('packet_violation_warning', { reason: 'bad https://a.example/?token=abcdef12' })
    expect(records(logOf(violation))[0].fields.reason).toBe('bad https://a.example/?token=[masked]')
  })

  test("an ordinary word is masked where the reply to the password's command quotes it", () => {
    const reply = fromServer('command_output', {
      output: [{ message_id: 'commands.generic.syntax', parameters: ['diamond'] }],
    })
    const output = (line: string) =>
      JSON.stringify(records(logOf(command('/login diamond'), command(line), reply)).at(-1))
    expect(output('/login diamond')).not.toContain('diamond')
    expect(output('/give diamond')).toContain('diamond')
  })

  test('a password that is no ordinary word is masked in every kind of packet', () => {
    const login = [command('/login hunter2')]
    expectLast(login, (data) => fromServer('script_message', { data }), 'seen «hunter2», not hunter22')
    expectLast(login, (display_name) => fromServer('set_display_objective', { display_name }), 'Hi «hunter2»')
  })
})
