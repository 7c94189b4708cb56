// Microsoft's services as prismarine-auth uses them, and what each of their refusals means for the user.
import type { Claims } from '../../model/jwt.ts'

export const ACCOUNT_HOST = 'login.live.com'

/** In the order in which they are asked. A request to any other host is refused. */
export const SIGN_IN_HOSTS: readonly string[] = [
  ACCOUNT_HOST,
  'user.auth.xboxlive.com',
  'device.auth.xboxlive.com',
  'title.auth.xboxlive.com',
  'xsts.auth.xboxlive.com',
  '20ca2.playfabapi.com',
  'authorization.franchise.minecraft-services.net',
  'multiplayer.minecraft.net',
]

export const CODE_EXPIRED = 'the code expired before it was entered; run the command again for a new one'
const CODE_DECLINED = 'the code was declined in the browser'

/** By the `error` of an OAuth reply. */
const OAUTH_ERRORS: ReadonlyMap<unknown, string> = new Map([
  ['authorization_declined', CODE_DECLINED],
  ['access_denied', CODE_DECLINED],
  ['expired_token', CODE_EXPIRED],
])

/** By the `XErr` of Xbox's reply. */
const ACCOUNT_ERRORS: ReadonlyMap<unknown, string> = new Map([
  [2148916227, 'is banned from Xbox'],
  [2148916229, "needs a guardian's permission to play online, which is given at account.microsoft.com/family"],
  [2148916233, 'has no Xbox profile; create one by signing in at xbox.com'],
  [2148916234, "has not accepted Xbox's terms; accept them by signing in at xbox.com"],
  [2148916235, 'is in a region where Xbox is not available'],
  [2148916236, 'needs proof of age; give it by signing in at xbox.com'],
  [2148916237, 'has used up its playing time'],
  [2148916238, "is a child's, and an adult must add it to a family at account.microsoft.com/family"],
])

const STATUS_ADVICE: Readonly<Record<number, string>> = {
  401: "check this machine's clock, and that the account can sign in to the game",
  403: 'check that the account can play online in the game, which may first ask for proof of age',
  429: 'there were too many sign-ins, so wait a few minutes',
}

/** A reply can hold tokens, so nothing of it is quoted except an error's number or short name. */
export function describeRefusal(host: string, status: number, { error, XErr }: Claims): string {
  const accountError = ACCOUNT_ERRORS.get(XErr)
  if (accountError !== undefined) return `the account ${accountError}. To use another account, run: bedshark sign-out`
  const name = typeof error === 'string' && /^[a-z_]{1,32}$/.test(error) ? `, ${error}` : ''
  const number = typeof XErr === 'number' ? `, XErr ${XErr}` : ''
  const advice = status >= 500 ? 'try again later' : STATUS_ADVICE[status]
  return OAUTH_ERRORS.get(error) ?? `${host} refused with HTTP ${status}${name}${number}${advice ? `; ${advice}` : ''}`
}
