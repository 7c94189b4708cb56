import { spawnSync } from 'node:child_process'
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect } from 'vitest'
import { BIN, ROOT, scratch } from './cli.ts'

export const PAGES = [
  'README.md',
  'samples/README.md',
  ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'))

export const readPage = (page: string) => readFileSync(join(ROOT, page), 'utf8')

export function blocksOf(page: string, language: string): string[] {
  return [...readPage(page).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(([, body]) => body)
}

export interface DocCommand {
  page: string
  command: string
  /** What a console block shows after it. */
  output: string | null
}

export const DOC_COMMANDS: DocCommand[] = PAGES.flatMap((page) => [
  ...blocksOf(page, 'sh').flatMap((body) =>
    body
      .split(/(?<![\\|])\n/)
      .filter((line) => line !== '' && !line.startsWith('#'))
      .map((command) => ({ page, command, output: null })),
  ),
  ...blocksOf(page, 'console').flatMap((body) =>
    [...body.matchAll(/^\$ ((?:.*[\\|]\n)*.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, output]) => ({
      page,
      command,
      output,
    })),
  ),
])

/** These set a checkout up, so test/shared/fresh-clone.test.ts runs them. */
export const isSetUp = ({ command }: DocCommand) => /^(npm|git) /.test(command)
export const needsOtherPrograms = ({ command }: DocCommand) => /\b(jq|tcpdump)\b/.test(command)

function withSamples() {
  cpSync(join(ROOT, 'samples'), join(scratch('docs'), 'samples'), { recursive: true })
  return scratch('docs')
}

/** Runs commands in the folder, with these shell scripts and `bedshark` first on the PATH. */
export function commandRunner(scripts: Record<string, string> = {}, folder = withSamples()) {
  mkdirSync(join(folder, 'path'), { recursive: true })
  for (const [name, script] of Object.entries({ bedshark: `exec "${process.execPath}" "${BIN}" "$@"`, ...scripts })) {
    writeFileSync(join(folder, 'path', name), `#!/usr/bin/env bash\n${script}\n`)
    chmodSync(join(folder, 'path', name), 0o755)
  }
  const env = { ...process.env, HOME: folder, SHELL: 'bash', PATH: join(folder, 'path') + delimiter + process.env.PATH }
  return ({ command, output }: DocCommand) => {
    const run = spawnSync('bash', ['-o', 'pipefail', '-c', command], {
      cwd: folder,
      env,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    })
    // A command that is shown finding a difference, or checking the `join` sample or a copy of it, exits with 1.
    expect(run.status, run.stderr).toBe(
      /\bdiff (?!--learn).*changed|\bcheck (samples\/join.pcap|packets.ndjson|report.pcapng.gz)$/.test(command) ? 1 : 0,
    )
    if (output !== null) expect(run.stdout.trimEnd()).toMatch(patternOf(output))
    else if (!/>|-w \w/.test(command)) expect(run.stdout).not.toBe('')
  }
}

/** A line that is only `…` stands for any lines. */
function patternOf(output: string): RegExp {
  const lines = output.trimEnd().split('\n')
  const parts = lines.map((line) =>
    line === '…' ? '[^]*?' : `${line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')} *(?:\\n|$)`,
  )
  return new RegExp(`^${parts.join('')}$`)
}
