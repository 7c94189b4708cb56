// Where the sign-in is kept between runs.
import { randomUUID } from 'node:crypto'
import { readFileSync, renameSync, rmSync, unlinkSync, writeFileSync } from 'node:fs'
import type { TokenStore } from '../../endpoint/sign-in/account.ts'
import { fileTrouble } from '../../input/files/file-trouble.ts'
import { firstText, parseObject } from '../../model/jwt.ts'
import { OWNER_ONLY } from './capture-file.ts'
import { configPath, makePrivateFolderFor } from './config-folder.ts'

export const tokenPath = (): string => configPath('sign-in.json')

/** A file that is missing or damaged holds no token, and the next sign-in replaces it. */
export function tokenFile(say: (message: string) => void): TokenStore {
  const path = tokenPath()
  return {
    read() {
      try {
        return firstText(parseObject(readFileSync(path, 'utf8'))?.refresh_token)
      } catch {
        return null
      }
    },
    write(refreshToken) {
      try {
        replaceFile(path, `${JSON.stringify({ refresh_token: refreshToken })}\n`)
      } catch (error) {
        say(`${(fileTrouble(path, error) as Error).message}; so the next run will ask for a code again`)
      }
    },
  }
}

/**
 * Writes a new file and renames it. That drops the old file's permissions, and a concurrent run never reads half a
 * file.
 */
function replaceFile(path: string, text: string): void {
  const draft = `${path}.${randomUUID()}`
  makePrivateFolderFor(path)
  try {
    writeFileSync(draft, text, { flag: 'wx', mode: OWNER_ONLY })
    renameSync(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}

/** Returns whether the file existed. */
export function removeTokenFile(): boolean {
  try {
    unlinkSync(tokenPath())
    return true
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false
    throw fileTrouble(tokenPath(), error)
  }
}
