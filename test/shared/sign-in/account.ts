// What the mock of the sign-in services and its tests share.
export const ISSUER = 'https://authorization.franchise.minecraft-services.net/'
export const USER_CODE = 'MOCK1234'
export const ACCOUNT = {
  displayName: 'MockAccount',
  XUID: '2535400000000777',
  identity: '7a1d2c3b-4e5f-3a6b-8c7d-9e0f1a2b3c4d',
  titleId: '2047319603',
}

export interface Scenario {
  user?: 'accepts' | 'declines' | 'is away'
  codeSeconds?: number
  tokenSeconds?: number
  isRefreshExpired?: boolean
  /** For each request whose host and path hold `at`. With no reply, the request hangs. */
  fault?: { at: string; status?: number; reply?: object | string; location?: string }
}
