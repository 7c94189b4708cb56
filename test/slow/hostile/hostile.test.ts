import { expect, test } from 'vitest'
import { CaptureReader } from '../../../src/input/capture/capture-reader.ts'
import { Dissector } from '../../../src/protocols/stack.ts'
import { pcapFile } from '../../helpers/frames.ts'
import { BYSTANDERS, HostileCapture } from '../../hostile/hostile-input.ts'
import { HOSTILE_INPUTS } from '../../hostile/inputs.ts'

/** The id of the packets that the bystanders play with. */
const PLAYED_ID = 100

function read(capture: HostileCapture) {
  const bystanders = new Map(Object.values(BYSTANDERS).map((client) => [client, [] as string[]]))
  const dissector = new Dissector((record) => {
    const { source, destination } = record.origin
    const seen = bystanders.get(destination.text) ?? bystanders.get(source.text)
    for (const { code } of record.problems()) seen?.push(code)
    if (record.header?.id === PLAYED_ID) seen?.push(record.bytes.toString('hex'))
  })
  dissector.keys.addText(capture.keys)
  const reader = new CaptureReader({ frame: (frame) => dissector.frame(frame), secrets() {} })
  reader.push(pcapFile([...capture.frames()]))
  reader.end()
  dissector.end()
  return { codes: dissector.problems.all().map(({ code }) => code), bystanders: [...bystanders.values()] }
}

test.each(Object.entries(HOSTILE_INPUTS))(
  '%s: is reported, and the connections around it are read whole',
  (_, input) => {
    const capture = new HostileCapture(input, input.testSize)
    const { codes, bystanders } = read(capture)
    expect(bystanders).toEqual([capture.played, capture.played])
    expect(codes).toEqual(input.codes.length === 0 ? [] : expect.arrayContaining(input.codes))
  },
)
