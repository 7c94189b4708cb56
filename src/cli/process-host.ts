import { fstatSync, writeSync } from 'node:fs'
import { isatty } from 'node:tty'
import { PROCESS_STDIN } from '../input/files/input.ts'
import type { Host } from './host.ts'

const [STDIN, STDOUT, STDERR] = [0, 1, 2]
const SHORTEST_PAUSE_MS = 0.05
const LONGEST_PAUSE_MS = 20
const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4))

/** The real process. Node creates each of its streams on first use, which takes time, so they are touched late. */
export function processHost(): Host {
  const isScreen = isatty(STDOUT)
  return {
    env: process.env,
    ownsProcess: true,
    stdin: { ...PROCESS_STDIN, isTerminal: isatty(STDIN) },
    stdout: {
      isTerminal: isScreen,
      columns: () => (isScreen ? process.stdout.columns : undefined),
      // Windows never says that a pipe is a FIFO.
      isPipe: () => !isScreen && !fstatSync(STDOUT).isFile() && !fstatSync(STDOUT).isCharacterDevice(),
      // On a terminal we write through process.stdout, because a direct write garbles non-ASCII text on Windows.
      write: isScreen ? (bytes) => process.stdout.write(bytes.toString()) : writeBlocking,
    },
    stderr: {
      isTerminal: isatty(STDERR),
      columns: () => process.stderr.columns,
      write: writeMessage,
    },
    onInterrupt: (listener) => process.once('SIGINT', listener).once('SIGTERM', listener).on('SIGHUP', listener),
    exit: (code) => process.exit(code),
  }
}

/** Standard error may be a closed pipe, as with `2>&1 | head`. Left unhandled, that error would make the exit code 1. */
function writeMessage(text: string): void {
  process.stderr.off('error', dropMessage).on('error', dropMessage).write(text)
}

function dropMessage(): void {}

/** Waits for the reader to take the bytes, so that a slow pipe holds up the run instead of filling memory. */
function writeBlocking(bytes: Buffer): void {
  for (let at = 0, pause = SHORTEST_PAUSE_MS; at < bytes.length;) {
    try {
      at += writeSync(STDOUT, bytes, at)
      pause = SHORTEST_PAUSE_MS
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error
      Atomics.wait(NEVER_NOTIFIED, 0, 0, pause)
      pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)
    }
  }
}
