import { field, type Field } from '../../model/field.ts'
import type { Tape } from '../../model/tape.ts'

export function integer(name: string, type: string = 'integer'): Field {
  return field(name, 'integer', { type })
}

export function long(name: string, type: string): Field {
  return field(name, 'long', { type })
}

export function secretText(name: string): Field {
  return field(name, 'text', { secrecy: 'secret' })
}

/** An ICE password is at least 22 such characters in a row (RFC 8839), and a token's parts are longer. */
const MAY_HOLD_CREDENTIAL = /[\w+/=-]{22}|pwd|a=identity|eyJ/i

/** A text field that may hold anything, declared once plain and once as a secret. */
type FreeText = readonly [plain: Field, secret: Field]

export function freeText(name: string): FreeText {
  return [field(name, 'text'), secretText(name)]
}

/** Adds the text as a secret, unless nothing in it looks like a credential. */
export function addFreeText(tape: Tape, [plain, secret]: FreeText, start: number, end: number, text: string): void {
  tape.addText(MAY_HOLD_CREDENTIAL.test(text) ? secret : plain, start, end, text)
}
