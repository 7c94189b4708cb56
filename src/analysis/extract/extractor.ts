import { ABSENT, type Fields } from '../../model/field.ts'
import type { LayerRecord } from '../../model/record.ts'
import { contextOf } from '../../protocols/game/layout/packet-context.ts'
import { fileOf, type Collector, type FileOrigin } from './extracted.ts'
import { Maps } from './maps.ts'
import { Packs } from './packs.ts'
import { extractSkins, SKIN_PACKETS } from './skins.ts'

type PacketHandler = (fields: Fields, source: FileOrigin, record: LayerRecord) => void

/** Finds the files that game packets carry. */
export class Extractor {
  private readonly maps: Maps
  private readonly packs: Packs
  private readonly handlers: ReadonlyMap<string, PacketHandler>

  constructor(private readonly collector: Collector) {
    const maps = (this.maps = new Maps(collector))
    const packs = (this.packs = new Packs(collector))
    const form: PacketHandler = (fields, source) => this.form(fields, source)
    const skins: PacketHandler = (fields, source, { type }) => extractSkins(type.name, fields, source, collector)
    this.handlers = new Map<string, PacketHandler>([
      ...SKIN_PACKETS.map((name) => [name, skins] as const),
      ['clientbound_map_item_data', (fields, source) => maps.update(fields, source)],
      ['modal_form_request', form],
      ['server_settings_response', form],
      ['resource_packs_info', (fields) => packs.offer(fields)],
      ['resource_pack_data_info', (fields, source, { notes }) => packs.announce(fields, source, !!notes?.findings)],
      // A pack is saved as it was sent, even if a part of it looks like a token.
      // eslint-disable-next-line no-restricted-properties
      ['resource_pack_chunk_data', (fields, source, record) => packs.piece(record.unmasked() ?? fields, source)],
    ])
  }

  see(record: LayerRecord): void {
    const handle = record.type.layer === 'game' ? this.handlers.get(record.type.name) : undefined
    if (handle === undefined) return
    const fields = record.fields()
    const frame = record.origin.stamp.number
    if (fields !== null && contextOf(record)?.isWhole)
      handle(fields, { frame, connection: record.side?.connection.number ?? null }, record)
    else this.collector.leaveOut(`the ${record.type.name} of frame ${frame}`, 'it could not be read')
  }

  end(): void {
    this.maps.end()
    this.packs.end()
  }

  private form(fields: Fields, source: FileOrigin): void {
    const row = fields.child('data')
    const json = row === ABSENT ? null : fields.bytes(row)
    if (json !== null) return this.collector.file(fileOf('form', fields.textOf('form_id'), source, json))
    this.collector.leaveOut(`the form of frame ${source.frame}`, 'it holds a credential, or is not UTF-8')
  }
}
