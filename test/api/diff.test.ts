import { createReadStream, readFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { diff, Trouble } from '../../src/index.ts'
import { diff as command } from '../analysis/diff/harness.ts'
import { sample, scratch } from '../helpers/cli.ts'

const [JOIN, AGAIN, CHANGED] = ['join', 'join-again', 'join-changed'].map((name) => sample(`${name}.pcap`))
const keys = [sample('join.keys'), sample('join-changed.keys')]

describe('diff in the library', () => {
  it('passes two runs of one script', async () => {
    expect(await diff(JOIN, AGAIN)).toMatchObject({ status: 'pass', differences: [], gaps: [] })
  })

  it("gives the command's differences as plain data, for a path, a stream and bytes", async () => {
    const { found } = command(JOIN, CHANGED)
    expect(found.map(({ name }) => name)).toEqual(['command_request', 'move_player', 'update_block'])
    for (const b of [CHANGED, createReadStream(CHANGED), readFileSync(CHANGED)]) {
      const result = await diff(JOIN, b, { keys })
      expect([result.status, result.differences]).toStrictEqual(['fail', found])
    }
  })

  it('joins a rules file with the options', async () => {
    const rules = scratch('library-rules.json', '{"ignore": ["update_block",]}')
    expect((await diff(JOIN, CHANGED, { rules, ignore: ['CommandRequest'], tolerance: 5 })).status).toBe('pass')
  })

  it('says why a result is incomplete', async () => {
    const { status, gaps } = await diff(JOIN, readFileSync(AGAIN))
    expect([status, gaps]).toEqual(['incomplete', [expect.stringContaining('batch.no_key')]])
  })

  it.each([
    [{ ignores: [] }, 'diff has no option "ignores"; did you mean ignore?'],
    [{ tolerance: -1 }, '"tolerance" must be a number of 0 or more'],
    [{ ignore: ['txt'] }, 'ignore: there is no game packet "txt"; did you mean text?'],
  ])('refuses %j', async (options, message) => {
    await expect(diff(JOIN, AGAIN, options as object)).rejects.toEqual(new Trouble(message))
  })

  it("reports progress, and stops with the signal's reason", async () => {
    const stop = new AbortController()
    async function* slowly() {
      for (const byte of readFileSync(CHANGED))
        yield await new Promise<Buffer>((go) => setTimeout(go, 5, Buffer.of(byte)))
    }
    const onProgress = ({ name }: { name: string }) => name === 'the stream' && stop.abort('enough')
    await expect(diff(JOIN, slowly(), { keys, signal: stop.signal, onProgress })).rejects.toBe('enough')
  })
})
