import type { ByteWriter } from '../byte-writer.ts'
import type { LogFormat } from './log-writer.ts'

export function ndjsonFormat(out: ByteWriter): LogFormat<null> {
  return {
    extraOf: () => null,
    write: ({ keys, hex }) => out.text(hex === null ? `{${keys}}\n` : `{${keys},"hex":"${hex}"}\n`),
  }
}
