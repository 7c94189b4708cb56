// Short sessions of 1.21.50 for the tests of credentials, as packet logs.
import { records, scratch } from '../helpers/cli.ts'
import { packet } from '../helpers/packet.ts'

export interface Sent {
  direction: 'c2s' | 's2c'
  bytes: Buffer
  connection?: number
}

export const fromServer = (name: string, fields: Record<string, unknown>): Sent => ({
  direction: 's2c',
  bytes: packet(name, fields),
})
export const fromPlayer = (name: string, fields: Record<string, unknown>): Sent => ({
  direction: 'c2s',
  bytes: packet(name, fields),
})
export const command = (line: string) => fromPlayer('command_request', { command: line })
export const chat = (message: string) => fromPlayer('text', { type: 'chat', source_name: 'Alice', message })
export const says = (message: string) => fromServer('text', { type: 'raw', message })
export const form = (title: string, ...labels: string[]) =>
  fromServer('modal_form_request', {
    form_id: 1,
    data: JSON.stringify({ type: 'custom_form', title, content: labels.map((text) => ({ type: 'input', text })) }),
  })
export const answer = (...values: string[]) =>
  fromPlayer('modal_form_response', { form_id: 1, has_response_data: true, data: JSON.stringify(values) })

let logs = 0
export function logOf(...sent: Sent[]): string {
  const lines = sent.map(({ direction, bytes, connection = 1 }, at) =>
    JSON.stringify({ time: 1790000000 + at, connection, direction, protocol: 766, hex: bytes.toString('hex') }),
  )
  return scratch(`credentials-${logs++}.ndjson`, Buffer.from(`${lines.join('\n')}\n`))
}

/** The main text of each packet of a file. */
export const textsOf = (path: string, ...flags: string[]): string[] =>
  records(path, '--layer', 'game', ...flags).map(
    ({ fields }) => fields.message ?? fields.command ?? fields.data ?? fields.text ?? fields.display_name,
  )
