import { group } from '../../../model/field.ts'
import { isObject } from '../../../model/json.ts'
import type { Tape } from '../../../model/tape.ts'
import { addClaims, claimsField, openToken, parseObject } from '../../../model/jwt.ts'
import { addFreeText, freeText, secretText } from '../fields.ts'

const DOMAIN = freeText('domain')
const PROTOCOL = freeText('protocol')
const TOKEN = secretText('token')
const HEADER = claimsField('header')
const CLAIMS = claimsField('claims')
const FINGERPRINTS = secretText('fingerprints')
export const IDENTITY = group('identity', [...DOMAIN, ...PROTOCOL, TOKEN, HEADER, CLAIMS, FINGERPRINTS])

/**
 * Opens the value of `a=identity`: base64 of `{"idp": {domain, protocol}, "assertion": JSON as a string}`, where the
 * assertion is `{token, fingerprints}`. Returns false if it is not that.
 */
export function addIdentity(tape: Tape, start: number, end: number, base64: string): boolean {
  const { idp, assertion } = parseObject(Buffer.from(base64, 'base64').toString()) ?? {}
  const { token, fingerprints } = (typeof assertion === 'string' ? parseObject(assertion) : null) ?? {}
  if (typeof token !== 'string') return false
  const { domain, protocol } = isObject(idp) ? idp : {}
  const opened = openToken(token)

  tape.open(IDENTITY, start)
  if (typeof domain === 'string') addFreeText(tape, DOMAIN, start, end, domain)
  if (typeof protocol === 'string') addFreeText(tape, PROTOCOL, start, end, protocol)
  tape.addText(TOKEN, start, end, token)
  if (opened !== null) {
    addClaims(tape, HEADER, opened.header, { start, end })
    addClaims(tape, CLAIMS, opened.claims, { start, end })
  }
  if (typeof fingerprints === 'string') tape.addText(FINGERPRINTS, start, end, fingerprints)
  tape.close(end)
  return true
}
