import { field, type Field } from '../../model/field.ts'

export function integer(name: string, type: string = 'integer'): Field {
  return field(name, 'integer', { type })
}

export function long(name: string, type: string): Field {
  return field(name, 'long', { type })
}

export function secretText(name: string): Field {
  return field(name, 'text', { secrecy: 'secret' })
}
