import { jsonRecord } from '../records/json-record.ts'
import type { JsonRecord } from '../model/json.ts'
import { Trouble } from '../support/trouble.ts'
import { checkOptions, readingOptionsOf, VERSION_OPTIONS, type OptionKinds } from './arguments.ts'
import { dissectLonePacket } from './lone-packet.ts'
import type { VersionOptions } from './options.ts'

export interface DecodeOptions extends VersionOptions {
  /** Show credentials. */
  readonly reveal?: boolean | undefined
  /** Add the packet's bytes as `hex`. */
  readonly hex?: boolean | undefined
}

const OPTIONS: OptionKinds<DecodeOptions> = { ...VERSION_OPTIONS, reveal: 'true or false', hex: 'true or false' }

/**
 * Returns the record of one game packet, given with its header. Broken bytes do not throw: they give a record with
 * problems. With no version, the packet is read as the newest version that it fits.
 */
export function decode(bytes: Uint8Array, options: DecodeOptions = {}): JsonRecord {
  checkOptions('decode', options, OPTIONS)
  if (!ArrayBuffer.isView(bytes)) throw new Trouble("decode takes a packet's bytes, as a Buffer or a Uint8Array")
  const records: JsonRecord[] = []
  const packet = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  dissectLonePacket(packet, readingOptionsOf(options), (record) => records.push(jsonRecord(record, options.hex)))
  return records[0]
}
