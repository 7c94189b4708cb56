import { MASKED, ROOT, type Fields } from '../../model/field.ts'
import { digestIfUnread } from '../../records/json-record.ts'
import type { LayerRecord } from '../../model/record.ts'
import type { ChunkFacts } from '../../protocols/game/content/chunk-facts.ts'
import { CHUNK_PACKETS } from '../../protocols/game/content/chunk-packets.ts'
import { idOf, INTRODUCTIONS } from '../../protocols/game/names/ids.ts'
import { contextOf } from '../../protocols/game/layout/packet-context.ts'
import { introducedEntity } from '../../protocols/game/state/entity-table.ts'
import { LIMITS } from '../../support/limits.ts'
import { Trouble } from '../../support/trouble.ts'
import { BlockUpdates } from './block-updates.ts'
import { Conversation, type Cut, type Sequence } from './conversation.ts'
import type { Answer } from './exchanges.ts'
import { Fingerprinter, type Fingerprint } from './fingerprint/fingerprinter.ts'
import { hashText, mix } from './fingerprint/hash.ts'
import { PacketTable } from './fingerprint/table.ts'
import { Meanings } from './meanings.ts'
import { subjectOf } from './naming.ts'
import { Repeats } from './repeats.ts'
import { ECHOED_CLAIMS } from './rules/defaults.ts'
import { BLOBS, type PacketRule, type Rules } from './rules/rules.ts'
import { entityNameIn, FeatureCounter, NO_ENTITY, PLAYER, Tally } from './shape.ts'

/** What the filters say of a packet. `isLast` is a match of `until`. */
export interface FilterMatch {
  readonly isSelected: boolean
  readonly isLast: boolean
}

/** A shorter id from a Login could appear in another text by chance. */
const SHORTEST_LOGIN_ID = 8
const PACKETS_AFTER_CUT = 2000
const [FIELDS, NAME] = [1, 2]

/** The game packets of one side of a comparison, reduced to what the rules compare. A packet is given by its index. */
export class Transcript {
  readonly conversations = new Map<number | null, Conversation>()
  readonly table: PacketTable
  readonly fingerprinter = new Fingerprinter()
  readonly updates = new BlockUpdates()
  readonly repeats = new Repeats()
  /** The packets that answer a request. */
  readonly answers = new Map<number, Answer>()
  /** For the method `shape and values`: a hash of each packet's type of entity and features. */
  readonly kinds = new Map<number, number>()
  /** The packets that came over NetherNet's unreliable channel. */
  readonly unreliable = new Set<number>()
  /** Chunks whose block entities may be equal to another's in spite of their bytes. */
  readonly withBlockEntities = new Set<number>()
  /** How many packets the filter and the rules have let through. */
  compared = 0
  /** The input holds records of format 1. */
  isOldFormat = false
  /** The input is a written file, in which ids or passwords may be blanked. */
  hasBlanks = false
  /** The fields of format 1 records that could not be converted, as `packet.path`. */
  readonly unknownPaths = new Set<string>()

  /** A packet's type in the table is an index into these: one rule for each name and variant that occurs. */
  private types: PacketRule[] = []
  private readonly typeIndexes = new Map<PacketRule, number>()
  private readonly features = new FeatureCounter()
  /** By the first copy of a registry, and the signature of its rule. */
  private readonly registryFingerprints = new Map<string, Fingerprint>()
  private readonly seesUpdates: boolean

  /** With `isForLearning`, every packet is prepared for every method, so that `useRules` can change the method later. */
  constructor(
    private readonly rules: Rules,
    private readonly isForLearning: boolean = false,
  ) {
    this.table = new PacketTable(rules.tolerance > 0)
    this.seesUpdates = isForLearning || [...CHUNK_PACKETS.keys()].some((name) => rules.isByPlace(name))
  }

  get size(): number {
    return this.table.size
  }

  ruleOf(packet: number): PacketRule {
    return this.types[this.table.type(packet)]
  }

  /**
   * Looks up each packet's rule again, since a rule may have changed when a later layout was seen. Only a transcript that
   * was made for learning can be given different rules. Where a signature changes, its fingerprints must be taken again.
   */
  useRules(rules: Rules): void {
    this.types = this.types.map(({ name, variant }) => rules.of(name, variant))
  }

  add(record: LayerRecord, { isSelected, isLast }: FilterMatch): void {
    const { rules, isForLearning } = this
    const { type, side, origin, notes } = record
    const packet = this.size
    if (packet + this.table.idCount >= LIMITS.comparedPackets) {
      throw new Trouble(`it holds more game packets and ids than the limit of ${LIMITS.comparedPackets}`)
    }
    rules.see(type)
    const conversation = this.conversationOf(record)
    const source = origin.source.text
    const sequence = side?.direction ?? ((conversation.firstEnd ??= source) === source ? 'first end' : 'second end')
    const { cut } = conversation
    const answer = rules.isStrict || cut !== null ? undefined : conversation.exchanges.see(record)
    if (answer !== undefined) this.answers.set(packet, answer)
    if (this.seesUpdates) this.updates.see(record)
    const isWanted = cut === null && isSelected && rules.of(type.name).method !== 'none'
    const chunks = isWanted && CHUNK_PACKETS.has(type.name) ? placeableChunks(record) : null
    const rule = rules.of(type.name, answer?.setsClock ? 'answer' : chunks === null ? 'plain' : 'placed')
    this.addRow(record, rule)
    if (cut !== null) return this.addAfterCut(record, packet, cut, sequence)

    this.follow(record, conversation)
    if (isLast) conversation.cut = { packet, sequence, later: new Set(), laterCount: 0 }
    const { method, root } = rule
    if (root.leftOutAs !== null) this.fingerprinter.leftOut.add(root.leftOutAs)
    const isInSequence = isWanted && (isForLearning || method === 'sequence' || method === 'shape and values')
    const isNeeded = isInSequence || rule.authority > 0
    if (isNeeded) {
      this.repeats.see(record, packet)
      this.table.setFingerprint(this.fingerprint(record, packet))
      conversation.sequences[isInSequence ? sequence : 'not compared'].push(packet)
    }
    if (!isWanted) return

    this.compared++
    if (record.channel === 'unreliable' && isInSequence) this.unreliable.add(packet)
    notes?.format1?.unknownPaths?.forEach((path) => this.unknownPaths.add(`${type.name}.${path}`))
    if (chunks !== null && chunks.blockEntities.length > 0) this.withBlockEntities.add(packet)
    if (chunks !== null && this.seesUpdates && (method === 'place' || isForLearning || type.name === BLOBS)) {
      conversation.world.add(record, chunks, packet, root, this.fingerprinter)
    }
    const isShaped = isForLearning || method === 'shape' || method === 'shape and values'
    if (isShaped && rule.variant !== 'answer' && !conversation.isClosed) {
      this.tally(record, packet, conversation.shapes.get(sequence) as Tally)
    }
    conversation.isClosed ||= type.name === 'disconnect'
  }

  meaningsOf(fields: Fields, packet: number): Meanings {
    return new Meanings(fields, this.answers.get(packet)?.echo)
  }

  /** The packet's fingerprint under its present rule. */
  fingerprint(record: LayerRecord, packet: number): Fingerprint {
    const rule = this.ruleOf(packet)
    if (rule.method === 'shape and values') this.kinds.set(packet, this.tally(record, packet, new Tally(packet)))
    const original = this.repeats.originalOf(packet)
    if (original === undefined) return this.hashFields(record, packet, rule)
    const key = `${original} ${rule.signature}`
    const fingerprint = this.registryFingerprints.get(key) ?? this.hashFields(record, packet, rule)
    this.registryFingerprints.set(key, fingerprint)
    return fingerprint
  }

  private hashFields(record: LayerRecord, packet: number, { name, root, variant }: PacketRule): Fingerprint {
    const { fingerprinter } = this
    const fields = record.fields()
    if (fields !== null) fingerprinter.add(this.meaningsOf(fields, packet), ROOT, root, FIELDS)
    const sha256 = digestIfUnread(record)
    // The bytes alone decide whether a partly read packet is equal. Its fields only help to find its original.
    if (sha256 !== null) return { ...fingerprinter.take(), content: hashText(name + sha256), ids: [] }
    const { sender = 0, target = 0 } = record.header ?? {}
    fingerprinter.addName(sender === 0 && target === 0 ? name : `${name} ${sender} ${target}`, NAME)
    const place = variant === 'placed' ? subjectOf(record) : undefined
    if (place === undefined) return fingerprinter.take()
    // A chunk resembles the chunk in the same place, however much it has changed.
    const total = hashText(name + place)
    return { ...fingerprinter.take(), total, digits: total | 0 }
  }

  private conversationOf({ side }: LayerRecord): Conversation {
    const number = side?.connection.number ?? null
    let conversation = this.conversations.get(number)
    if (conversation === undefined) this.conversations.set(number, (conversation = new Conversation(number)))
    return conversation
  }

  private addRow({ origin, notes }: LayerRecord, rule: PacketRule): void {
    let type = this.typeIndexes.get(rule)
    if (type === undefined) {
      // A new layout gives a name a new rule.
      type = this.types.findIndex(({ name, variant }) => name === rule.name && variant === rule.variant)
      if (type === -1) type = this.types.length
      this.types[type] = rule
      this.typeIndexes.set(rule, type)
    }
    this.table.add(type, origin.stamp.number, origin.stamp.elapsed)
    this.isOldFormat ||= notes?.format1 !== undefined
    this.hasBlanks ||= notes?.isBlanked === true
  }

  private addAfterCut(record: LayerRecord, packet: number, cut: Cut, sequence: Sequence): void {
    if (cut.laterCount++ < PACKETS_AFTER_CUT) {
      cut.later.add(sequence === cut.sequence ? this.fingerprint(record, packet).content : record.type.name)
    }
  }

  /** Notes what later packets are compared by: the times, the player and the entities. */
  private follow(record: LayerRecord, conversation: Conversation): void {
    const { name } = record.type
    conversation.end = record.origin.stamp.elapsed
    if (Number.isNaN(conversation.start)) conversation.start = conversation.end
    if (name === 'text' && record.side?.direction === 's2c' && Number.isNaN(conversation.firstChat)) {
      conversation.firstChat = conversation.end
    }
    const fields = name === 'login' || INTRODUCTIONS.has(name) ? record.fields() : null
    if (fields === null) return
    if (name === 'login') return this.noteLogin(conversation, fields)
    const entity = introducedEntity(record, fields)
    if (entity === null) return
    const { entityNames, entityCounts } = conversation
    const [runtime, unique] = [idOf('runtime', entity.runtimeId), idOf('unique', entity.uniqueId)].map((id) =>
      hashText(id ?? ''),
    )
    const type = typeOfEntity(entity.name)
    if (!entityNames.has(runtime)) entityCounts.set(type, (entityCounts.get(type) ?? 0) + 1)
    for (const id of [runtime, unique]) entityNames.set(id, hashText(entity.name))
  }

  private noteLogin(conversation: Conversation, fields: Fields): void {
    conversation.protocol ||= fields.numberOf('protocol_version') || null
    conversation.player ??= fields.textOf('player') || null
    const claims = fields.child('claims', fields.child('client'))
    for (const claim of this.rules.isStrict ? [] : ECHOED_CLAIMS) {
      const id = fields.textOf(claim, claims)
      if (id.length < SHORTEST_LOGIN_ID || id === MASKED || id.startsWith('*')) continue
      // The NUL keeps it apart from any ordinary text.
      const meaning = `\0${claim} ${conversation.player}`
      this.fingerprinter.loginIds.set(id, meaning).set(id.toLowerCase(), meaning)
    }
  }

  /** Counts the packet in the tally of a sequence, and returns its kind. */
  private tally(record: LayerRecord, packet: number, sequence: Tally): number {
    const { name, root } = this.ruleOf(packet)
    const ofName = sequence.add(name, packet)
    const fields = record.fields()
    if (fields === null) return 0
    const entity = typeOfEntity(introducedEntity(record, fields)?.name ?? entityNameIn(fields))
    const features = this.features.count(this.meaningsOf(fields, packet), root, ofName.add(entity, packet), packet)
    return mix(features, hashText(entity) | 0)
  }
}

/** Null unless the server sent the packet to the connection's main player, and it was read whole. */
function placeableChunks(record: LayerRecord): ChunkFacts | null {
  return record.side?.direction === 's2c' && record.header?.target === 0 && digestIfUnread(record) === null
    ? (contextOf(record)?.chunks ?? null)
    : null
}

/** A player is known by a name, which has no namespace. */
function typeOfEntity(name: string): string {
  return name === NO_ENTITY || name.includes(':') ? name : PLAYER
}
