import { execFileSync } from 'node:child_process'
import { test } from 'vitest'
import { commandRunner, DOC_COMMANDS, needsOtherPrograms } from '../helpers/doc-commands.ts'

const tcpdump = execFileSync('bash', ['-c', 'type -P tcpdump'], { encoding: 'utf8' }).trim()

// The real tcpdump gets the page's own flags and filter, but reads a sample instead of an interface.
const run = commandRunner({
  sudo: 'exec "$@"',
  tcpdump: `[ "$1" = -i ] && shift 2; exec ${tcpdump} -Z "$(id -un)" -r samples/join.pcap "$@"`,
})

test.each(DOC_COMMANDS.filter(needsOtherPrograms))('$page: $command', run)
