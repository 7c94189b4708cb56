import { describe, expect, test } from 'vitest'
import { chunk, noise } from '../../helpers/nethernet-wire.ts'
import { Join, type Direction } from '../../helpers/nethernet.ts'
import { dissect } from './dissect.ts'

const ABORT = chunk(6, 0)
const HEARTBEAT = chunk(4, 0)
const BATCH = Buffer.from('a batch')

/** A step that the capture drops still uses up its DTLS record numbers. A number is a pause, in seconds. */
type Step = ((join: Join) => unknown) | number
const data = (from: Direction) => (join: Join) => join.send(from, BATCH)
const sackOf = (from: Direction) => (join: Join) => join.acknowledge(from)
const abort = (from: Direction) => (join: Join) => join.transmit(from, ABORT)
const heartbeat = (from: Direction) => (join: Join) => join.transmit(from, HEARTBEAT)
const dropped = (step: (join: Join) => unknown) => (join: Join) => {
  const kept = join.frames.length
  step(join)
  join.frames.length = kept
}
const overtakes = (step: (join: Join) => unknown) => (join: Join) => {
  step(join)
  join.frames.push(...join.frames.splice(-2, 1))
}

describe.each([0xc02b, 0x1301])('with the suite %i', (suite) => {
  function gapsOf(steps: Step[]): string[] {
    const join = new Join({ suite }).open()
    const frames = []
    let time = 1_700_000_000
    for (const step of [data('c2s'), sackOf('c2s'), data('s2c'), sackOf('s2c'), ...steps]) {
      if (typeof step === 'number') time += step
      else step(join)
      while (frames.length < join.frames.length) frames.push((time += 0.001))
    }
    const timed = join.frames.map((bytes, at) => ({ bytes, time: frames[at] }))
    return dissect(timed, join.keyLog).gaps.map(({ reason }) => reason)
  }

  test.each<[string, Step[]]>([
    ['a kick and its SACK', [dropped(data('s2c')), dropped(sackOf('s2c')), 1, abort('c2s')]],
    ['a last batch before its sender closes', [dropped(data('c2s')), abort('c2s')]],
    ['the same, while the other end is sending', [data('s2c'), dropped(data('c2s')), abort('c2s')]],
    ['more records than SACKs were due', [data('s2c'), dropped(sackOf('s2c')), dropped(data('c2s')), 1, abort('c2s')]],
    [
      'a batch and its SACK in an idle connection',
      [dropped(data('s2c')), dropped(sackOf('s2c')), heartbeat('s2c'), 2, heartbeat('c2s'), 2, heartbeat('s2c')],
    ],
  ])('a hole in the record numbers is a gap: %s', (_, steps) => {
    expect(gapsOf(steps)).toContainEqual(expect.stringContaining('the capture lacks DTLS record'))
  })

  test.each<[string, Step[]]>([
    ['the SACK of a batch that was seen', [data('s2c'), dropped(sackOf('s2c')), 1, abort('c2s')]],
    ['one SACK of several', [data('s2c'), dropped(sackOf('s2c')), data('s2c'), sackOf('s2c')]],
    ['a record before more play', [dropped(heartbeat('c2s')), data('c2s'), sackOf('c2s')]],
    ['a heartbeat', [dropped(heartbeat('c2s')), heartbeat('c2s'), 2, heartbeat('s2c')]],
    ['a record that comes late', [heartbeat('c2s'), overtakes(abort('c2s'))]],
    ['a record after the close', [abort('c2s'), dropped(abort('c2s')), abort('c2s')]],
  ])('a hole that is explained is none: %s', (_, steps) => {
    expect(gapsOf(steps)).toEqual([])
  })

  describe('a last batch that lacks its end', () => {
    const part =
      (...sent: number[]) =>
      (join: Join) => {
        const chunks = join.chunks('s2c', noise('large', 5000))
        for (const index of sent) join.transmit('s2c', chunks[index])
      }

    test('is no gap if its receiver had closed', () => {
      expect(gapsOf([part(0, 1), abort('c2s')])).toEqual([])
    })

    test.each<[string, Step[]]>([
      ['the capture merely ends', [part(0, 1)]],
      ['the receiver acknowledged all of it', [part(0, 1), sackOf('s2c'), abort('c2s')]],
      ['the capture lacks a chunk in its middle', [part(0, 1, 3, 4), abort('c2s')]],
    ])('is a gap if %s', (_, steps) => {
      expect(gapsOf(steps)).toHaveLength(1)
    })
  })
})
