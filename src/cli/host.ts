import type { StandardInput } from '../input/files/input.ts'

/** What a command uses of the process around it. Tests pass their own, and so run commands without starting one. */
export interface Host {
  readonly env: Readonly<Record<string, string | undefined>>
  /** The command is all that its process runs, so it may change V8's flags, which apply to every thread. */
  readonly ownsProcess: boolean
  readonly stdin: StandardInput & { readonly isTerminal: boolean }
  readonly stdout: {
    readonly isTerminal: boolean
    /** Only a terminal has a width. */
    columns?(): number | undefined
    isPipe(): boolean
    /** Borrows the bytes, and blocks until they are written. Throws the system's error if they cannot be. */
    write(bytes: Buffer): void
  }
  readonly stderr: {
    readonly isTerminal: boolean
    columns(): number | undefined
    write(text: string): void
  }
  /** The next Ctrl-C, SIGTERM or SIGHUP calls the listener instead of ending the process. */
  onInterrupt(listener: () => void): void
  /** Ends the command at once. */
  exit(code: number): never
}
