import { expect, test } from 'vitest'
import { NO_ORIGIN } from '../../../src/model/origin.ts'
import { FlowTable, type FlowStage } from '../../../src/protocols/flows/flow-table.ts'
import { setLimits } from '../../helpers/limits.ts'

function start() {
  setLimits({ connections: 1, candidateFlows: 2, idleSeconds: 100 })
  const ended: string[] = []
  const table = new FlowTable<string, string>((flow, byLimit) => ended.push(byLimit ? `${flow} evicted` : flow))
  const jump = (seconds: number) => table.advance({ ...NO_ORIGIN.stamp, elapsed: table.stamp.elapsed + seconds })
  const wait = (seconds: number) => Array.from({ length: seconds }, () => jump(1))
  return { ended, jump, wait, see: (flow: string, stage: FlowStage) => table.see(flow, flow, stage)?.code }
}

test('candidates evict only candidates, the least recently seen first', () => {
  const { ended, see } = start()
  see('live', 'established')
  for (const flow of ['a', 'b', 'a', 'c']) see(flow, 'candidate')
  expect(ended).toEqual(['b evicted'])
})

test('a full table evicts an established flow only once it is silent', () => {
  const { ended, see, wait } = start()
  expect([see('old', 'established'), see('new', 'established'), ended]).toEqual([undefined, 'limit.state', []])
  wait(31)
  expect([see('new', 'established'), ended]).toEqual([undefined, ['old']])
})

test('flows time out, sooner after a disconnect, and not by one wrong timestamp', () => {
  const { ended, see, wait, jump } = start()
  see('live', 'established')
  see('gone', 'disconnected')
  jump(1e6)
  expect(ended).toEqual([])
  wait(30)
  expect(ended).toEqual(['gone'])
  wait(70)
  expect(ended).toEqual(['gone', 'live'])
})
