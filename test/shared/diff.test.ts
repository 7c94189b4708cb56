import { describe, expect, it } from 'vitest'
import { diff } from '../analysis/diff/harness.ts'
import { bedshark, scratch, shared } from '../helpers/cli.ts'

const capture = (name: string) => shared(`captures/raknet/${name}.pcap`)
const baselineOf = (path: string, ...flags: string[]) =>
  scratch('baseline', bedshark([path, '--ndjson', ...flags]).stdout)
const [BASE, SAME, CHANGED] = ['base', 'same', 'changed'].map((name) => capture(`p-diff-${name}`))

const planted = (extra: string, missing: string, a: number, b: number) => [
  { change: extra, direction: 'c2s', name: 'command_request' },
  { change: 'changed', direction: 's2c', name: 'move_player', fields: [{ path: 'position.y', a, b }] },
  { change: missing, direction: 's2c', name: 'update_block' },
]

describe('diff on recorded captures', () => {
  it.each([
    ['a capture', () => BASE],
    ['a baseline', () => baselineOf(BASE, '--layer', 'game')],
    ['a revealed baseline', () => baselineOf(BASE, '--reveal')],
  ])('finds just what was planted, from %s and in both orders', (_, open) => {
    const base = open()
    expect(diff(base, SAME)).toMatchObject({ status: 0, found: [] })
    expect(diff(SAME, base)).toMatchObject({ status: 0, found: [] })
    expect(diff(base, CHANGED)).toMatchObject({ status: 1, found: planted('added', 'removed', 65.62, 70.5) })
    expect(diff(CHANGED, base)).toMatchObject({ status: 1, found: planted('removed', 'added', 70.5, 65.62) })
  })

  it('finds the two ends of a lossy connection equal', () => {
    expect(diff(capture('e-loss-server-side'), capture('e-loss-client-side'), '--strict').status).toBe(0)
    expect(diff(capture('e-loss-server-side'), capture('e-loss-client-side')).status).toBe(0)
  })

  it.each(['n-gap-batch', 'n-gap-fragment'])('does not pass %s, nor its baseline', (name) => {
    const [path, stored] = [capture(name), baselineOf(capture(name), '--layer', 'game')]
    expect(diff(path, path)).toMatchObject({ status: 2, stderr: expect.stringContaining('batch.gap') })
    expect(diff(stored, stored)).toMatchObject({ status: 2, stderr: expect.stringContaining('game.after_gap') })
  })

  it('does not pass a capture of pings', () => {
    const path = capture('i-ping-only')
    expect(diff(path, path)).toMatchObject({ status: 2, stderr: expect.stringContaining('no game packet') })
  })

  it.each(['a-newest-deflate', 'd-1.16.201-cfb8', 'd-1.20.61', 'j-split-screen', 'o-jsprismarine'])(
    'finds %s strictly equal to its revealed baseline',
    (name) => {
      const path = capture(name)
      expect(diff(baselineOf(path, '--reveal'), path, '--strict')).toMatchObject({ status: 0, found: [] })
    },
  )
})
