import { describe, expect, it } from 'vitest'
import { baseline, briefs, diff, packet, type Packet } from './harness.ts'

const text = (message: string, time = 0, rest = {}) => packet('text', { message }, { time, ...rest })
const slot = (number: number) => packet('inventory_slot', { slot: number })

it('interleaved packets keep their order within a name, and the join keeps all of its order', async () => {
  const [start, spawn] = [packet('start_game'), packet('play_status')]
  const a = [start, spawn, text('a'), slot(1), text('b'), slot(2)]
  const rules = { interleaved: true }
  expect(await briefs(a, [slot(1), start, slot(2), spawn, text('a'), text('b')], rules)).toEqual([])
  expect(await briefs(a, [start, spawn, text('a'), slot(2), text('b'), slot(1)], rules)).toEqual([
    expect.stringMatching(/^moved inventory_slot/),
  ])
  expect(await briefs(a, [spawn, start, ...a.slice(2)], rules)).toEqual([
    expect.stringMatching(/^moved (start_game|play_status)/),
  ])
})

describe('a margin', () => {
  const kick = (message: string) => packet('disconnect', { message }, { time: 10 })
  const run = (...rest: Packet[]) => [text('first'), text('middle', 5), ...rest]
  const rules = { margin: 2, unordered: ['text'] }

  it('excuses the last seconds of a connection, and nothing earlier', async () => {
    expect(
      await briefs(
        run(text('Bob left', 9), kick('bye')),
        run(text('Ann left', 9.5), text('more', 9.6), kick('bye')),
        rules,
      ),
    ).toEqual([])
    expect(await briefs(run(text('Bob left', 7), kick('bye')), run(kick('bye')), rules)).toEqual(['removed text 2:'])
  })

  it('never excuses a kick, a changed reply, or a capture that has no times', async () => {
    expect(await briefs(run(kick('bye')), run(kick('banned')), rules)).toEqual(['changed disconnect 2:2 message'])
    expect(await briefs(run(text('end', 10), kick('bye')), run(text('end', 10)), rules)).toEqual([
      'removed disconnect 3:',
    ])
    const reply = (message: string) => run(text('ping', 9.5, { direction: 'c2s' }), text(message, 9.6))
    expect(await briefs(reply('pong'), reply('bang'), rules)).toEqual(['changed text 3:3 message'])
    expect(await briefs([text('a'), text('b')], [text('a')], rules)).toEqual(['removed text 1:'])
  })

  it('excuses a chat line that was sent before the player had joined in the other run', async () => {
    const second = { connection: 2 }
    const session = (joinsAt: number, hears: boolean) => [
      ...[text('first'), text('hi all', 5), text('end', 20)],
      ...[text('welcome', joinsAt, second), ...(hears ? [text('hi all', 5, second)] : []), text('end', 20, second)],
    ]
    expect(await briefs(session(4.5, true), session(5.5, false), rules)).toEqual([])
    expect(await briefs(session(4.5, true), session(4.5, false), rules)).toEqual(['removed text 4:'])
  })
})

describe('--until', () => {
  let files = 0
  const spawn = packet('set_local_player_as_initialized', {}, { direction: 'c2s' })
  function compare(a: Packet[], b: Packet[], until = 'spawn') {
    const { found, stderr } = diff(baseline(`until-${files++}`, a), baseline(`until-${files++}`, b), '--until', until)
    expect(stderr).toBe('')
    return found.map(({ change, name }) => `${change} ${name}`)
  }
  const chat = (message: string, connection = 1) => packet('text', { type: 'raw', message }, { connection })

  it('compares each connection up to its first match', () => {
    const run = (before: string, after: string) => [
      chat(before),
      chat('stop'),
      chat(before, 2),
      chat(after),
      chat('stop', 2),
      chat(after, 2),
    ]
    expect(compare(run('a', 'x'), run('a', 'y'), 'text.message == "stop"')).toEqual([])
    expect(compare(run('a', 'x'), run('b', 'x'), 'text.message == "stop"')).toEqual(['changed text', 'changed text'])
  })

  it('lets the last packets of the server cross the spawn, but no earlier one', () => {
    expect(compare([chat('a'), slot(1), spawn], [chat('a'), spawn, slot(1), chat('b')])).toEqual([])
    expect(compare([slot(1), chat('a'), spawn], [chat('a'), spawn, slot(1)])).toEqual(['removed inventory_slot'])
    expect(compare([chat('a'), slot(1), spawn], [chat('a'), spawn])).toEqual(['removed inventory_slot'])
  })
})
