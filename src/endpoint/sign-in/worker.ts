// Runs prismarine-auth once. It has a thread and a bundle of its own, because the library cannot be cancelled, has no
// deadlines, and prints to the console, tokens included. The thread's output is discarded, and its `fetch` is replaced.
import type { KeyObject } from 'node:crypto'
import { parentPort, workerData } from 'node:worker_threads'
import { Authflow, Titles, type Cache } from 'prismarine-auth'
import { openToken, parseObject, type Claims } from '../../model/jwt.ts'
import { ACCOUNT_HOST, CODE_EXPIRED, describeRefusal, SIGN_IN_HOSTS } from './services.ts'

export interface SignInJob {
  /** The key that the credentials are to name, as base64 of SPKI DER. */
  readonly publicKey: string
  readonly gameVersion: string
  readonly refreshToken: string | null
  readonly mayAskForCode: boolean
  readonly deadlineSeconds: number
}

/** The last event is `chain` or `failure`. */
export type SignInEvent =
  | { readonly kind: 'code'; readonly page: string; readonly code: string }
  | { readonly kind: 'refresh token' | 'token'; readonly token: string }
  | { readonly kind: 'chain'; readonly chain: readonly string[] }
  | { readonly kind: 'failure'; readonly reason: string }

const DEVICE_CODE_PATH = '/oauth20_connect.srf'
const STILL_WAITING: readonly unknown[] = ['authorization_pending', 'slow_down']

const job = workerData as SignInJob
const plainFetch = globalThis.fetch
let latestHost = ACCOUNT_HOST
let hasAskedForCode = false

const post = (event: SignInEvent): void => parentPort?.postMessage(event)

/** Never settles, since the library would try again after a rejection. The main thread ends this one. */
function fail(reason: string): Promise<never> {
  post({ kind: 'failure', reason })
  return new Promise(() => {})
}

const failAsUnusable = (): Promise<never> => fail(`${latestHost} gave an answer that cannot be used`)

async function guardedFetch(address: string | URL | Request, request: RequestInit = {}): Promise<Response> {
  const { host, pathname } = new URL(String(address))
  if (!SIGN_IN_HOSTS.includes(host)) return fail(`the library would have asked ${host}, which was not announced`)
  if (pathname === DEVICE_CODE_PATH) {
    if (!job.mayAskForCode) return fail('the account has been signed out; start record again')
    if (hasAskedForCode) return fail(CODE_EXPIRED)
    hasAskedForCode = true
  }
  latestHost = host
  const signal = AbortSignal.timeout(job.deadlineSeconds * 1000)
  try {
    const response = await plainFetch(address, { ...request, signal, redirect: 'manual' })
    const reply = parseObject(await response.clone().text())
    if (response.ok && reply === null) return await failAsUnusable()
    if (canGoOn(request, response, reply ?? {})) return response
    return await fail(describeRefusal(host, response.status, reply ?? {}))
  } catch (error) {
    if (signal.aborted) return fail(`${host} has not answered in ${job.deadlineSeconds} seconds`)
    const { code = 'no connection' } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException
    return fail(`${host} cannot be reached (${code})`)
  }
}

/** After a refresh token is refused, the library goes on to ask for a code. */
function canGoOn({ body }: RequestInit, { ok, status }: Response, { error }: Claims): boolean {
  const isRefresh = new URLSearchParams(String(body)).get('grant_type') === 'refresh_token'
  return (ok && error === undefined) || STILL_WAITING.includes(error) || (isRefresh && [400, 401].includes(status))
}

/** Only the refresh token is kept after the thread ends, so no run can meet a stale token or one of another account. */
function memoryCache({ cacheName }: { cacheName: string }): Cache {
  const isAccount = cacheName === 'live'
  const expired = { token: { refresh_token: job.refreshToken, obtainedOn: 0, expires_in: 0 } }
  let cached: object = isAccount && job.refreshToken !== null ? expired : {}
  const setCached = async (value: { token?: Claims }): Promise<void> => {
    cached = value
    const token = value.token?.refresh_token
    if (isAccount && typeof token === 'string') post({ kind: 'refresh token', token })
  }
  return {
    getCached: async () => cached,
    setCached,
    setCachedPartial: (value) => setCached({ ...cached, ...value }),
    reset: () => setCached({}),
  }
}

async function signIn(): Promise<void> {
  const options = { flow: 'live', authTitle: Titles.MinecraftNintendoSwitch, deviceType: 'Nintendo' } as const
  const flow = new Authflow('', memoryCache, options, ({ verification_uri: page, user_code: code }) =>
    page && code ? post({ kind: 'code', page, code }) : void failAsUnusable(),
  )
  // The library's types ask for a KeyObject, but it puts the value into JSON as it is.
  const publicKey = job.publicKey as unknown as KeyObject
  const token = await flow.getMinecraftBedrockMultiplayerToken(publicKey, { version: job.gameVersion })
  if (openToken(token) === null) return failAsUnusable()
  post({ kind: 'token', token })
  const chain = await flow.getMinecraftBedrockChain(publicKey)
  if (chain.some((link) => openToken(link) === null)) return failAsUnusable()
  post({ kind: 'chain', chain })
}

globalThis.fetch = guardedFetch
// The library's own errors quote the replies.
signIn().catch(failAsUnusable)
