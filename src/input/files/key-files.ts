import { existsSync, readdirSync, statSync } from 'node:fs'
import { join, normalize, parse } from 'node:path'
import { Trouble } from '../../support/trouble.ts'
import { checkKeyText, type KeyStore } from '../../protocols/keys/key-store.ts'
import { fileTrouble } from './file-trouble.ts'
import { readTextFile } from './whole-file.ts'

/** `join.keys` for `join.pcap`, `join.pcap1` or `join.pcapng.gz`, if it is there in any letter case. */
export function keysBeside(captures: readonly string[]): KeyFile[] {
  const paths = captures.flatMap((capture) => {
    const { dir, name } = parse(capture.replace(/\.gz$/i, ''))
    const wanted = `${name}.keys`
    const isWanted = (file: string): boolean => file.toLowerCase() === wanted.toLowerCase()
    const found = existsSync(join(dir, wanted)) ? wanted : filesIn(dir).find(isWanted)
    return found === undefined ? [] : join(dir, found)
  })
  return [...new Set(paths)].filter((path) => !captures.map(normalize).includes(path)).map((path) => new KeyFile(path))
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder || '.')
  } catch {
    return []
  }
}

/** A key file, which may still be growing. The text is cached, since a pipe can be read only once. */
export class KeyFile {
  private version = ''
  private hasKeys = false
  /** The stores that have been given the text. */
  private stocked = new WeakSet<KeyStore>()

  constructor(
    readonly path: string,
    private cached: string | null = null,
  ) {}

  get text(): string {
    return (this.cached ??= readTextFile(this.path))
  }

  /** Adds any new keys to the store. A file that does not exist yet is waited for. */
  refresh(store: KeyStore): void {
    const stats = statSync(this.path, { throwIfNoEntry: false })
    if (stats === undefined) return
    const version = stats.isFile() ? `${stats.size} ${stats.mtimeMs}` : ''
    if (version !== this.version) {
      this.version = version
      this.cached = null
      this.stocked = new WeakSet()
    }
    this.stock(store)
  }

  /** Adds the keys to the store, and throws if the file has none. */
  demandKeys(store: KeyStore): void {
    this.stock(store)
    if (this.hasKeys) return
    const forms = 'a line with 64 hex digits, an NSS key log or a PEM private key'
    throw new Trouble(`${this.path}: there is no key in it. It must be text with ${forms}`)
  }

  private stock(store: KeyStore): void {
    if (this.stocked.has(store)) return
    const { text } = this
    try {
      checkKeyText(text)
      if (store.addText(text) > 0) this.hasKeys = true
    } catch (error) {
      throw fileTrouble(this.path, error)
    }
    this.stocked.add(store)
  }
}
