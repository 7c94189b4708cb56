import { describe, expect, it } from 'vitest'
import { briefs, differences, packet } from './harness.ts'

const c2s = { direction: 'c2s' } as const
const command = (line: string, uuid = line, time = 0) =>
  packet('command_request', { command: line, origin: { uuid } }, { ...c2s, time })
const output = (uuid: string, success_count = 1) => packet('command_output', { origin: { uuid }, success_count })
const clock = (time: number, seconds = 0) => packet('set_time', { time }, { time: seconds })

describe('the output of a command', () => {
  const run = (first: string, second: string, ...outputs: ReturnType<typeof output>[]) => [
    command('/a', first),
    command('/b', second),
    ...outputs,
  ]

  it('may have any id, as long as it is that of its command', async () => {
    const a = run('1', '2', output('1'), output('2'))
    expect(await briefs(a, run('8', '9', output('8'), output('9')))).toEqual([])
    expect(await briefs(a, run('8', '9', output('8'), output('0')))).toEqual(['changed command_output 3:3 origin.uuid'])
  })

  it('is compared with the output of the same command, in whatever order', async () => {
    const found = await differences(
      run('1', '2', output('1', 5), output('2', 6)),
      run('8', '9', output('9', 5), output('8', 6)),
      { unordered: ['command_output'] },
    )
    expect(found.map(({ request, fields }) => [request, fields])).toEqual([
      ['/a', [{ path: 'success_count', a: 5, b: 6 }]],
      ['/b', [{ path: 'success_count', a: 6, b: 5 }]],
    ])
  })

  it('is named by its command when it is missing', async () => {
    const found = await differences(run('1', '2', output('1'), output('2')), run('8', '9', output('9')))
    expect(found).toMatchObject([{ change: 'removed', request: '/a' }])
  })
})

describe('the time of day', () => {
  const run = (start: number, answer: number | null) => [
    clock(start),
    command('/time set day', 'id', 0.9),
    // The timer's packet comes between the command and its answer.
    clock(start + 20, 1),
    ...(answer === null ? [] : [clock(answer, 1.1)]),
    clock((answer ?? start) + 40, 2),
  ]

  it.each([{}, { shape: ['set_time'] }])('counts only in the answer to a command, under %j', async (rules) => {
    expect(await briefs(run(5, 1000), run(300, 1000), rules)).toEqual([])
    expect(await briefs(run(5, 1000), run(5, 18000), rules)).toEqual(['changed set_time 3:3 time'])
    expect(await briefs(run(5, 1000), run(5, null), rules)).toEqual(['removed set_time 3:'])
  })
})

it("a correction names the same input of the client's, whatever its tick", async () => {
  const run = (first: number, corrected: number) => [
    ...[0, 1, 2].map((step) => packet('player_auth_input', { tick: `${first + step}` }, c2s)),
    packet('correct_player_move_prediction', { tick: `${corrected}` }),
  ]
  expect(await briefs(run(4, 5), run(900, 901))).toEqual([])
  for (const [tick, b_name] of [
    [902, 'input 3'],
    [0, 'no tick that the client sent'],
  ] as const) {
    const [{ fields }] = await differences(run(4, 5), run(900, tick))
    expect(fields).toEqual([{ path: 'tick', a: '5', b: `${tick}`, a_name: 'input 2', b_name }])
  }
  expect(await briefs(run(4, 5), run(900, 0), { ignore: ['correct_player_move_prediction.tick'] })).toEqual([])
})

describe('latency probes', () => {
  const run = (...exchanges: [number, number | null][]) =>
    exchanges.flatMap(([sent, echoed]) => [
      packet('network_stack_latency', { timestamp: `${sent}`, needs_response: 1 }),
      ...(echoed === null ? [] : [packet('network_stack_latency', { timestamp: `${echoed}`, needs_response: 0 }, c2s)]),
    ])
  const usual = run([1, 1], [2, 2])

  it('may come any number of times, and the last need not be answered', async () => {
    expect(await briefs(usual, run([70, 70_000], [80, 80_000_000], [90, null]))).toEqual([])
  })

  it('differ if an answer is skipped or has another timestamp', async () => {
    expect(await briefs(usual, run([7, 7], [8, null], [9, 9]))).toEqual(['added network_stack_latency :4'])
    expect(await briefs(usual, run([7, 0], [8, 0]))).toEqual(['changed network_stack_latency 1:1 timestamp'])
  })
})
