import { on, once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { firstText, openToken } from '../../model/jwt.ts'
import { nearestRelease } from '../../protocols/game/version/game-version.ts'
import { LIMITS } from '../../support/limits.ts'
import { JoinFailure } from '../join-failure.ts'
import { Signer } from '../login/signer.ts'
import { SIGN_IN_HOSTS } from './services.ts'
import type { SignInEvent, SignInJob } from './worker.ts'

/** Credentials are renewed if a join starts within this time of their expiry. */
const RENEW_BEFORE_SECONDS = 300

/** Keeps the refresh token between runs. */
export interface TokenStore {
  read(): string | null
  write(refreshToken: string): void
}

/** What Microsoft has issued for one key. */
export interface Credentials {
  readonly signer: Signer
  readonly gamertag: string | null
  /** Names the player in newer versions of the game, and in a NetherNet offer. */
  readonly token: string
  /** Names the player in older versions. It is empty if its service refused. */
  readonly chain: readonly string[]
}

/** The user's Microsoft account. Every method rejects with a JoinFailure if the sign-in fails. */
export class Account {
  /** Every token that a server may have been sent. */
  readonly issued: string[] = []
  private readonly signer = new Signer()
  private latest: Credentials | null = null
  private renewal: Promise<Credentials> | null = null

  constructor(
    private readonly store: TokenStore,
    private readonly say: (message: string) => void,
  ) {}

  /** Shows the user a code and waits for it to be entered, unless the stored token is still accepted. */
  async signIn(): Promise<void> {
    this.say(`to sign in, bedshark will ask these hosts of Microsoft's: ${SIGN_IN_HOSTS.join(', ')}`)
    const { gamertag } = await this.request(true)
    this.say(`signed in${gamertag === null ? '' : ` as ${gamertag}`}; the server will see every client as this account`)
  }

  /**
   * Returns credentials that are valid now. Concurrent joins share one renewal. The signal ends only this caller's
   * wait.
   */
  async credentials(signal: AbortSignal): Promise<Credentials> {
    if (this.latest !== null && !isExpiring(this.latest)) return this.latest
    this.renewal ??= this.request(false).finally(() => (this.renewal = null))
    const givenUp = once(signal, 'abort').then(() => Promise.reject(new JoinFailure('sign-in', 'it was given up')))
    return Promise.race([this.renewal, givenUp])
  }

  private async request(isFirst: boolean): Promise<Credentials> {
    const workerData: SignInJob = {
      publicKey: this.signer.spki,
      gameVersion: nearestRelease(Number.MAX_SAFE_INTEGER).version,
      refreshToken: this.store.read(),
      mayAskForCode: isFirst,
      deadlineSeconds: LIMITS.signInRequestSeconds,
    }
    const worker = new Worker(new URL('./sign-in.cjs', import.meta.url), { workerData, stdout: true, stderr: true })
    for (const output of [worker.stdout, worker.stderr]) output.resume()
    try {
      const { token, chain } = await this.issuedBy(worker)
      this.issued.push(token, ...chain)
      const gamertag = firstText(openToken(token)?.claims.xname)
      return (this.latest = { signer: this.signer, gamertag, token, chain })
    } finally {
      void worker.terminate()
    }
  }

  private async issuedBy(worker: Worker): Promise<Pick<Credentials, 'token' | 'chain'>> {
    let token = ''
    for await (const [event] of on(worker, 'message') as AsyncIterable<[SignInEvent]>) {
      if (event.kind === 'code') this.say(`open ${event.page} in a browser, and enter the code ${event.code}`)
      else if (event.kind === 'refresh token') this.store.write(event.token)
      else if (event.kind === 'token') token = event.token
      else if (event.kind === 'chain') return { token, chain: event.chain }
      else if (event.kind === 'failure') {
        if (token === '') throw new JoinFailure('sign-in', `could not sign in: ${event.reason}`)
        this.say(`servers of older game versions will refuse the Login, since it has no chain: ${event.reason}`)
        break
      }
    }
    return { token, chain: [] }
  }
}

function isExpiring({ token, chain }: Credentials): boolean {
  const soon = Date.now() / 1000 + RENEW_BEFORE_SECONDS
  return [token, ...chain].some((each) => Number(openToken(each)?.claims.exp) < soon)
}
