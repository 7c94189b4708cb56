import type { Value } from './json.ts'

/** Whether parsed JSON is an object, and so neither null nor an array. */
export function isObject(value: unknown): value is { [name: string]: Value } {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
