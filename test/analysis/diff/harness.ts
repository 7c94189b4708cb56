import type { JsonRecord } from '../../../src/model/json.ts'
import { CaptureComparison } from '../../../src/analysis/diff/comparison.ts'
import { everyDifference, type Difference } from '../../../src/analysis/diff/difference.ts'
import { Learner } from '../../../src/analysis/diff/learn/learner.ts'
import type { DiffRules } from '../../../src/analysis/diff/rules/options.ts'
import { Rules } from '../../../src/analysis/diff/rules/rules.ts'
import { Transcript } from '../../../src/analysis/diff/transcript.ts'
import { createRegistry } from '../../../src/protocols/registry.ts'
import { bedshark, parseLines, scratch } from '../../helpers/cli.ts'
import { packet as encoded } from '../../helpers/packet.ts'
import { stored } from '../../helpers/stored.ts'

export const registry = createRegistry({})

export type Packet = Partial<JsonRecord> & { name: string }

export const packet = (name: string, fields: any = {}, rest: Partial<JsonRecord> = {}): Packet => ({
  name,
  fields,
  ...rest,
})

/** Whole records. A packet's frame is its index. */
export function recordsOf(packets: Packet[]): JsonRecord[] {
  const common = {
    time: null,
    source: null,
    destination: null,
    connection: 1,
    direction: 's2c',
    layer: 'game',
    format: 2,
  } as const
  return packets.map((given, frame) => ({ frame, ...common, length: 0, fields: {}, problems: [], ...given }))
}

function sourceOf(packets: Packet[], rules: Rules, isForLearning = false) {
  const records = recordsOf(packets).map(stored)
  const transcript = new Transcript(rules, isForLearning)
  for (const record of records) transcript.add(record, { isSelected: true, isLast: false })
  return { transcript, fetch: async () => {}, record: (index: number) => records[index] }
}

/** Compares two lists of packets in this process. */
export async function differences(a: Packet[], b: Packet[], options: DiffRules = {}): Promise<Difference[]> {
  const rules = new Rules(options)
  const found: Difference[] = []
  const observer = everyDifference((difference) => found.push(difference))
  await new CaptureComparison({ a: sourceOf(a, rules), b: sourceOf(b, rules) }, rules, false, observer).run()
  return found
}

export function learn(...runs: Packet[][]) {
  const rules = new Rules({})
  return new Learner(
    runs.map((run) => sourceOf(run, rules, true)),
    { rules, isRevealed: false },
  ).learn()
}

/** `changed text 3:4 message`, `removed text 3:` or `added text :4`. */
export function brief({ change, name, a, b, fields }: Difference): string {
  return [change, name, `${a?.frame ?? ''}:${b?.frame ?? ''}`, ...fields.map(({ path }) => path)].join(' ')
}

export const briefs = async (...args: Parameters<typeof differences>) => (await differences(...args)).map(brief)

export const ndjson = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

/** A file of these packets in protocol 766. The fields that are left out get defaults. */
export function baseline(name: string, packets: Packet[]) {
  const hexOf = ({ name, fields, sender, target }: JsonRecord) =>
    encoded(name, fields!, 766, { sender, target }).toString('hex')
  return scratch(name, ndjson(recordsOf(packets).map((record) => ({ ...record, protocol: 766, hex: hexOf(record) }))))
}

/** Runs the command with NDJSON output. */
export function diff(...args: string[]) {
  const { status, stdout, stderr } = bedshark(['diff', ...args, '--ndjson'])
  return { status, stderr, found: parseLines(stdout) }
}
