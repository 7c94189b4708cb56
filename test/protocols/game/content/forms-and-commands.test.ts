import { expect, test } from 'vitest'
import { listOf, little, packet, session } from '../../../helpers/game-packets.ts'
import { bytes, string } from '../harness.ts'

function answer(form: object, response: unknown) {
  const { send } = session(766)
  send(bytes('64 05', string(JSON.stringify(form))))
  return send(bytes('65 05 01', string(JSON.stringify(response)), '00'), 'c2s').content
}

const content = [
  { type: 'label', text: 'Hello' },
  { type: 'toggle', text: { rawtext: [{ text: 'Happy' }, { text: '?' }] } },
  { type: 'step_slider', text: 'Size', steps: ['S', 'M'] },
  { type: 'slider', text: 'Age' },
]
const survey = [
  { question: 'Happy?', answer: true },
  { question: 'Size', answer: 'M' },
  { question: 'Age', answer: 0.5 },
]

test.each([
  [{ type: 'custom_form', content }, [null, true, 1, 0.5], survey],
  [{ type: 'custom_form', content }, [true, 1, 0.5], survey],
  [{ type: 'custom_form', content }, [true], []],
  [{ type: 'modal', content: 'Sure?', button1: 'Yes', button2: 'No' }, false, [{ question: 'Sure?', answer: 'No' }]],
  [
    { type: 'form', content: 'Go', elements: [{ type: 'divider' }, { text: 'A' }, { text: 'B' }] },
    1,
    [{ question: 'Go', answer: 'B' }],
  ],
  [{ type: 'form', content: 'Go', buttons: [] }, null, []],
])("a form's answers are paired with its questions, case %#", (form, response, answers) => {
  expect(answer({ ...form, title: 'T' }, response)).toEqual({ title: 'T', answers })
})

test('an answer to a form that was not captured has no content', () => {
  expect(session(766).send(bytes('65 05 01', string('1'), '00'), 'c2s').content).toBeUndefined()
})

test('commands are usage lines', () => {
  const parameter = (name: string, type: number, optional = false) =>
    bytes(string(name), little(4, type), optional ? '0100' : '0000')
  const overloads = [
    [parameter('colour', 0x30_0000), parameter('times', 0x10_0001, true)],
    [parameter('lost', 0x30_0009)],
  ]
  const command = bytes(
    string('paint'),
    '00 0000 00 ffffffff 00',
    listOf(overloads.map((one) => bytes('00', listOf(one)))),
  )
  const { content } = session(766).send(
    packet(766, 'available_commands', {
      values_len: bytes('02', string('red'), string('green')),
      enums: listOf([bytes(string('Colour'), '02 01 00')]),
      command_data: listOf([command]),
    }),
  )
  expect(content.usage).toEqual(['/paint <colour: green|red> [times: int]', '/paint <lost: missing enums[9]>'])
})

test('an answer closes its form', () => {
  const { send } = session(766)
  send(bytes('64 05', string(JSON.stringify({ type: 'modal', title: 'T' }))))
  const titles = [1, 2].map(() => send(bytes('65 05 01', string('true'), '00'), 'c2s').content?.title)
  expect(titles).toEqual(['T', undefined])
})
