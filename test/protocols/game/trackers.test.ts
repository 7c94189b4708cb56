import { expect, test } from 'vitest'
import { bytes, connect, string } from './harness.ts'

const SET_TIME = (time: number) => bytes('0a', Buffer.of(2 * time))
const PLAY_STATUS = bytes('02 00000003')
const BACKWARDS = { code: 'test.backwards', severity: 'warning' } as const

const clock = {
  packets: ['set_time'],
  create(game) {
    let last = 0
    return {
      see(record) {
        const time = record.unmasked().numberOf('time')
        if (time < last) record.report(BACKWARDS, `${time} after ${last}${game.hasSeenAll ? '' : ', or so it seems'}`)
        last = time
      },
    }
  },
}

test('a tracker sees only its packets, and its problems reach the listener', () => {
  const { send } = connect({ gameVersion: '766', trackers: [clock] })
  const messages = [SET_TIME(9), PLAY_STATUS, SET_TIME(4)].map((packet) => send(packet, 's2c').problems[0]?.message)
  expect(messages).toEqual([undefined, undefined, '4 after 9'])
})

test('a tracker knows of a gap', () => {
  const { send } = connect({ gameVersion: '766', trackers: [clock] })
  send(SET_TIME(9), 's2c')
  send(PLAY_STATUS, 's2c', true)
  expect(send(SET_TIME(4), 's2c').problems[0].message).toBe('4 after 9, or so it seems')
})

test('a tracker reads a credential that the listener does not', () => {
  const seen = []
  const spy = {
    packets: ['server_to_client_handshake'],
    create: () => ({ see: (record) => seen.push(record.unmasked().textOf('token')) }),
  }
  expect(connect({ gameVersion: '766', trackers: [spy] }).send(bytes('03', string('a.b.c')), 's2c').fields.token).toBe(
    '[masked]',
  )
  expect(seen).toEqual(['a.b.c'])
})
