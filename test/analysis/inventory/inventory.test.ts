import { describe, expect, test } from 'vitest'
import { bedshark, parseLines } from '../../helpers/cli.ts'
import { logLine } from '../../helpers/log-files.ts'
import { packet } from '../../helpers/packet.ts'

const [APPLE, SWORD, PLANKS] = [1, 2, 3]
const FROM_CLIENT = ['item_stack_request', 'inventory_transaction', 'player_auth_input']
type Step = [name: string, fields: Record<string, unknown>]

const item = (network_id: number, count = 1) => ({ network_id, count, extra: {} })
const at = (container_id: string, slot: number) => ({ slot_type: { container_id }, slot })
const request = (request_id: number, ...actions: object[]): Step => [
  'item_stack_request',
  { requests: [{ request_id, actions }] },
]
const accepted = (request_id: number, ...slots: [role: string, slot: number, count: number][]): Step => {
  const containers = slots.map(([container_id, slot, count]) => ({
    slot_type: { container_id },
    slots: [{ slot, count }],
  }))
  return ['item_stack_response', { responses: [{ status: 'ok', request_id, containers }] }]
}
const START: Step[] = [
  ['start_game', { itemstates: ['apple', 'sword', 'planks'].map((name, index) => ({ name, runtime_id: index + 1 })) }],
  ['inventory_content', { window_id: 'inventory', input: [item(APPLE, 12), item(SWORD)] }],
]

function run(steps: Step[], ...flags: string[]) {
  const lines = steps.map(([name, fields]) =>
    logLine({ direction: FROM_CLIENT.includes(name) ? 'c2s' : 's2c', bytes: packet(name, fields) }, { protocol: 766 }),
  )
  return bedshark(['inventory', '-', ...flags], { input: lines.join('') })
}

/** "inventory 0: 12 apple @2" for each slot. */
const slots = (steps: Step[], ...flags: string[]) =>
  parseLines(run([...START, ...steps], '--ndjson', ...flags).stdout)[0].slots.map(
    ({ window, slot, count, name, frame }: any) => `${window} ${slot}: ${count} ${name} @${frame}`,
  )
const [APPLES, ONE_SWORD] = ['inventory 0: 12 apple @2', 'inventory 1: 1 sword @2']

describe('a request', () => {
  const move = request(-1, { type_id: 'place', count: 5, source: at('hotbar', 0), destination: at('inventory', 9) })
  const moved = accepted(-1, ['hotbar', 0, 7], ['inventory', 9, 5])

  test('moves items once the server accepts it', () => {
    expect(slots([move, moved])).toEqual(['inventory 0: 7 apple @4', ONE_SWORD, 'inventory 9: 5 apple @4'])
    expect(slots([move, moved], '-c', '3')).toEqual([APPLES, ONE_SWORD])
  })

  test('changes nothing if the server refuses it', () => {
    expect(slots([move, ['item_stack_response', { responses: [{ status: 'error', request_id: -1 }] }]])).toEqual([
      APPLES,
      ONE_SWORD,
    ])
  })

  test('that was not captured gives a count without a name', () => {
    expect(slots([moved]).at(-1)).toBe('inventory 9: 5 null @3')
  })

  test('may swap, and reach the offhand and the cursor', () => {
    const swap = { type_id: 'swap', source: at('hotbar', 1), destination: at('offhand', 1) }
    const take = { type_id: 'take', count: 12, source: at('hotbar', 0), destination: at('cursor', 0) }
    expect(slots([request(-1, swap, take), accepted(-1)])).toEqual(['offhand 0: 1 sword @4', 'ui 0: 12 apple @4'])
  })

  test('may take from an open chest, whose own items are not listed', () => {
    const chest: Step = ['inventory_content', { window_id: 2, input: [item(PLANKS, 9)] }]
    const take = request(-1, { type_id: 'place', count: 4, source: at('container', 0), destination: at('hotbar', 2) })
    expect(slots([chest, take, accepted(-1)])).toEqual([APPLES, ONE_SWORD, 'inventory 2: 4 planks @5'])
  })

  test.each<[string, Step[], object]>([
    ['craft', [], { type_id: 'results_deprecated', result_items: [item(PLANKS, 4)] }],
    [
      'take from the creative menu',
      [['creative_content', { items: [{ entry_id: 8, item: item(PLANKS) }] }]],
      { type_id: 'craft_creative', item_id: 8 },
    ],
  ])('may %s', (_, before, action) => {
    const place = { type_id: 'place', count: 4, source: at('creative_output', 50), destination: at('hotbar', 2) }
    expect(slots([...before, request(-1, action, place), accepted(-1, ['hotbar', 2, 4])]).slice(2)).toEqual([
      `inventory 2: 4 planks @${4 + before.length}`,
    ])
  })
})

test('a drop by inventory_transaction empties its slot', () => {
  const actions = [
    {
      source_type: 'container',
      inventory_id: 'inventory',
      slot: 1,
      old_item: item(SWORD),
      new_item: { network_id: 0 },
    },
  ]
  expect(slots([['inventory_transaction', { transaction: { actions } }]])).toEqual([APPLES])
})

test('says what it does not know', () => {
  expect(run([['inventory_slot', { slot: 3, item: item(APPLE) }]]).stdout).toMatch(
    /other slots are not known[^]* item 1\n/,
  )
  expect(run([['creative_content', {}]])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('holds no inventory'),
  })
})
