import { createHash, createPrivateKey } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { Signer } from '../../endpoint/login/signer.ts'
import { fileTrouble } from '../../input/files/file-trouble.ts'
import { Trouble } from '../../support/trouble.ts'
import { OWNER_ONLY } from './capture-file.ts'
import { configPath, makePrivateFolderFor } from './config-folder.ts'

/** The key that the game asks the player to trust. It is made once and kept, so that the game asks only once. */
export function loadServerKey(say: (message: string) => void): Signer {
  const path = configPath('server-key.pem')
  const fresh = new Signer()
  try {
    makePrivateFolderFor(path)
    writeFileSync(path, fresh.privateKey.export({ format: 'pem', type: 'pkcs8' }), { flag: 'wx', mode: OWNER_ONLY })
    return fresh
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException
    if (code === 'EEXIST' && syscall === 'open') return readKey(path)
    say(`${(fileTrouble(path, error) as Error).message}; so the server key lasts only for this run`)
    return fresh
  }
}

export function trustNotice({ spki }: Signer): string {
  const fingerprint = createHash('sha256').update(spki, 'base64').digest('hex')
  return `over NetherNet the game may ask you to trust the key with SHA-256 ${fingerprint}`
}

function readKey(path: string): Signer {
  try {
    const key = createPrivateKey(readFileSync(path))
    if (key.asymmetricKeyDetails?.namedCurve === 'secp384r1') return new Signer(key)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall !== undefined) throw fileTrouble(path, error)
  }
  throw new Trouble(`${path}: it is not a private key on P-384; delete it, and record makes a new one`)
}
