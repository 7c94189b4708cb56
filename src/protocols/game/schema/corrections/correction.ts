import type { Members, Type } from './notation.ts'

/**
 * GT  Sandertv/gophertunnel
 * MJ  Mojang/bedrock-protocol-docs
 * CP  CloudburstMC/Protocol, and forks of it
 * PM  pmmp/BedrockProtocol, and forks of it
 * ES  EndstoneMC/bedrock-protocol and EndstoneMC/protocol-docs
 * MD  minecraft-data itself, in another release
 */
type Source = 'GT' | 'MJ' | 'CP' | 'PM' | 'ES' | 'MD'

/** Replaces a type. Where that is a mapper, the change is to its number, and the names stay. */
interface TypeChange {
  readonly was: Type
  readonly is: Type
}

/** Replaces members that follow one another. */
interface MembersChange {
  readonly was: Members
  readonly is: Members
}

export type Correction = (TypeChange | MembersChange) & {
  /** A type's name, then as many names of fields or cases as it takes to single out one place in it. */
  readonly at: string
  /** The first and the last protocol number. Without one, the range is open at that end. */
  readonly from?: number
  readonly to?: number
  /** The one release that it is for, where a protocol number has two layouts. */
  readonly version?: string
  readonly sources: readonly [Source, Source, ...Source[]]
}

/** In place of a member's type, on both sides: the member keeps the type that it has. */
export const AS_IT_IS = 'as it is'
