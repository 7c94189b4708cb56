// Three runs of one script on each of two real servers.
import { appendFileSync, readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { bedshark, scratch, shared } from '../helpers/cli.ts'

// Only the built library can read a large file, which takes a second thread.
const built = new URL('../../dist/index.js', import.meta.url).href
const { diff, dissect, encode }: typeof import('../../src/index.ts') = await import(built)

const walks = [1, 2, 3].map((run) => shared(`servers/dragonfly/walk-${run}.pcap`))
const serenity = [1, 2, 3].map((run) => shared(`servers/serenity/run-${run}.pcapng`))

function learn(...runs: string[]) {
  const { status, stdout } = bedshark(['diff', '--learn', ...runs])
  expect(status).toBe(0)
  return scratch('learnt.json', stdout)
}

/** Edits the fields of a packet, and returns false if it does not apply to that one. */
type Edit = (fields: any, record: any) => unknown

interface Plants {
  /** Each is applied to the first packet of its name that it accepts. */
  edits: [name: string, Edit][]
  dropsFirst: [name: string, (fields: any) => boolean]
  dropsAll: string
  triples: string
}

/** A packet log of the capture, with changes in what the server sent. */
async function planted(capture: string, { edits, dropsFirst, dropsAll, triples }: Plants) {
  const path = scratch('planted.ndjson', '')
  const pending = new Set(edits)
  let hasDropped = false
  for await (const record of dissect(capture, { layers: ['game'], hex: true, reveal: true })) {
    const { time, connection, direction, fields } = record
    const name = direction === 's2c' ? record.name : ''
    let { hex } = record
    for (const edit of pending) {
      if (edit[0] !== name || edit[1](fields, record) === false) continue
      pending.delete(edit)
      hex = Buffer.from(encode(record as any, { gameVersion: record.protocol })).toString('hex')
    }
    const isDropped = !hasDropped && name === dropsFirst[0] && (hasDropped = dropsFirst[1](fields))
    const copies = isDropped || name === dropsAll ? 0 : name === triples ? 3 : 1
    appendFileSync(path, `${JSON.stringify({ time, connection, direction, hex })}\n`.repeat(copies))
  }
  expect([[...pending], hasDropped]).toEqual([[], true])
  return path
}

/** Changes the first byte of a sub-chunk's indexes, and so a block. They begin after the version, the layers, y and the header. */
const withOtherBlocks = (hex: string) => hex.slice(0, 8) + (hex.slice(8, 10) === '00' ? '01' : '00') + hex.slice(10)

const COMMON_EDITS: Plants['edits'] = [
  [
    'item_registry',
    ({ itemstates }) => void (itemstates.find(({ name }: any) => name === 'minecraft:bowl').name = 'minecraft:dish'),
  ],
  [
    'available_commands',
    ({ command_data }) => {
      const parameter = { parameter_name: 'page', value_type: 'int', enum_type: 'valid', optional: false, options: 0 }
      const [overload = { chaining: false, parameters: [] }] = command_data[0].overloads
      command_data[0].overloads = [{ ...overload, parameters: [...overload.parameters, parameter] }]
    },
  ],
  [
    'modal_form_request',
    (fields) => void (fields.data = JSON.stringify({ ...JSON.parse(fields.data), title: 'Other' })),
  ],
]
const COMMON_CHANGES = [/^1 item renamed: minecraft:bowl → minecraft:dish$/, /^1 command changed: \w+, overloads\[0\]/]

const expectChanges = (changes: readonly string[], patterns: RegExp[]) => {
  expect(
    patterns.filter((pattern) => !changes.some((line) => pattern.test(line))),
    changes.join('\n'),
  ).toEqual([])
  expect(changes.filter((line) => !patterns.some((pattern) => pattern.test(line)))).toEqual([])
}

it("finds the tables of Dragonfly's runs equal with no rules", async () => {
  const filter = 'item_registry || available_commands || available_entity_identifiers || biome_definition_list'
  for (const other of walks.slice(1)) {
    expect(await diff(walks[0], other, { filter })).toMatchObject({ status: 'pass', coverage: { exact: 30 } })
  }
})

describe.each([
  ['Dragonfly', walks],
  ['SerenityJS', serenity],
])('on %s', (_, runs) => {
  it.each([0, 1, 2])('rules learnt without run %i give up nothing, and pass that run', async (leftOut) => {
    const others = runs.toSpliced(leftOut, 1)
    const rules = learn(...others)
    expect(readFileSync(rules, 'utf8')).not.toContain('"ignore"')
    const baseline = scratch(`baseline.ndjson.gz`)
    expect(bedshark([others[0], '-w', baseline, '--force']).status).toBe(0)
    for (const a of [baseline, others[1]])
      expect(await diff(a, runs[leftOut], { rules })).toMatchObject({ changes: [], status: 'pass' })
  })
})

it('names each change that is planted in a run of Dragonfly', async () => {
  const b = await planted(walks[2], {
    edits: [
      ...COMMON_EDITS,
      [
        'subchunk',
        ({ origin, entries }) => {
          const entry = entries.find(
            ({ dx, dy, dz }: any) => origin.x + dx === 0 && origin.y + dy === 3 && origin.z + dz === 0,
          )
          if (entry === undefined) return false
          entry.payload = withOtherBlocks(entry.payload)
        },
      ],
      ['text', (fields) => fields.message.startsWith('Welcome to team') && void (fields.message = 'Go away')],
      ['add_entity', (fields) => fields.entity_type === 'minecraft:cow' && void (fields.entity_type = 'minecraft:pig')],
      ['disconnect', (fields) => void (fields.message = 'Banned')],
    ],
    dropsFirst: ['command_output', () => true],
    dropsAll: 'level_sound_event',
    triples: 'set_entity_motion',
  })
  const { status, changes } = await diff(walks[0], b, { rules: learn(walks[0], walks[1]) })
  expect(status).toBe('fail')
  expectChanges(changes, [
    ...COMMON_CHANGES,
    /^1 sub-chunk differs: \(0, 3, 0\), block \(0, 4[89], 0\): \w+ → \w+/,
    /the form of \/survey has another title: "Survey" → "Other"/,
    /the reply to the form "Survey" has another message: .* → "Go away"/,
    /^1 command output missing: the answer to \/survey$/,
    /entity_type: "minecraft:cow" → "minecraft:pig"/,
    /^level_sound_event no longer comes/,
    /^set_entity_motion comes 3\.\d times as often/,
    /the kick of \/kickme has another message: "Kicked: time for bed." → "Banned"/,
  ])
})

it('names each change that is planted in a run of SerenityJS', async () => {
  const b = await planted(serenity[0], {
    edits: [
      ...COMMON_EDITS,
      [
        'level_chunk',
        (fields) => fields.x === 1 && fields.z === 0 && void (fields.payload = withOtherBlocks(fields.payload)),
      ],
      ['text', (fields) => fields.message === 'hello' && void (fields.message = 'bye')],
      [
        'add_entity',
        (fields) => fields.entity_type === 'minecraft:cow' && void (fields.entity_type = 'minecraft:creeper'),
      ],
    ],
    dropsFirst: ['chunk_radius_update', () => true],
    dropsAll: 'move_entity_delta',
    triples: 'set_entity_data',
  })
  const { changes } = await diff(serenity[1], b, { rules: learn(serenity[1], serenity[2]) })
  expectChanges(changes, [
    ...COMMON_CHANGES,
    /^1 sub-chunk differs: \(1, -4, 0\), block \(16, -64, 0\): bedrock\S* → air/,
    /title: "Menu" → "Other"/,
    /message: "hello" → "bye"/,
    /^1 chunk_radius_update packet missing/,
    /entity_type: "minecraft:cow" → "minecraft:creeper"/,
    /^move_entity_delta no longer comes/,
    /^set_entity_data comes 3\.0 times as often/,
    // The cow's own packets are now about another type of entity.
    /^1 set_entity_data packet changed: entity 3/,
    /^2 update_attributes packets changed, such as entity 3/,
  ])
})

it.each(['time', 'time-reply', 'origin', 'tick'])('finds the wrong answer in %s', async (name) => {
  const [a, b] = ['a', 'b'].map((side) => shared(`faults/defaults/${name}-${side}.ndjson`))
  expect([(await diff(a, a)).status, (await diff(a, b)).status]).toEqual(['pass', 'fail'])
})
