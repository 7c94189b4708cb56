import { count } from '../../support/text.ts'
import { LIMITS } from '../../support/limits.ts'
import type { Loss } from '../flows/loss.ts'
import type { HeldMessage } from './message.ts'

/** The most bytes that a RakNet frame can hold. */
export const LARGEST_FRAME = 1500
const CIPHER_BLOCK = 16

const WAITED_TOO_LONG = 'bedshark stopped waiting at its limit of held bytes or messages'

/** Whole messages of which nothing was seen, in at most `frames` frames. */
export function lostMessages(firstIndex: number, messages: number, frames: number, byLimit: boolean): Loss {
  const first = firstIndex % 2 ** 24
  const indexes = messages === 1 ? `index ${first}` : `indexes ${first}-${(firstIndex + messages - 1) % 2 ** 24}`
  return {
    reason: `the capture lacks ${count(messages, 'message')} (order ${indexes})${byLimit ? `; ${WAITED_TOO_LONG}` : ''}`,
    byLimit,
    mostBatches: messages,
    fewestBytes: 0,
    mostBytes: Math.max(messages, frames) * LARGEST_FRAME,
  }
}

/** A split that lacks pieces, or is too large. */
export function lostSplit(message: HeldMessage, byLimit: boolean): Loss {
  const { pieceCount, piecesLacking, size, isTooLarge } = message
  const subject = `the split message that frame ${message.place.frame} is part of`
  const lacking = `the capture lacks ${piecesLacking} of the ${pieceCount} pieces of ${subject}`
  const lastPiece = message.missing === 0 ? message.piece(pieceCount - 1) : undefined
  return {
    reason: isTooLarge
      ? `${subject} is larger than the limit of ${LIMITS.messageBytes} bytes`
      : `${lacking}${byLimit ? `; ${WAITED_TOO_LONG}` : ''}`,
    byLimit: byLimit || isTooLarge,
    mostBatches: 1,
    fewestBytes: size - 1,
    mostBytes: size + piecesLacking * LARGEST_FRAME,
    ...(lastPiece !== undefined && lastPiece.length >= CIPHER_BLOCK && { lastBytes: lastPiece }),
  }
}

/** A message of a known length that may have been a batch, and cannot be read as one. */
export function unreadableMessage(reason: string, length: number, isSurelyBatch: boolean): Loss {
  return { reason, byLimit: false, mostBatches: 1, fewestBytes: isSurelyBatch ? length - 1 : 0, mostBytes: length }
}
