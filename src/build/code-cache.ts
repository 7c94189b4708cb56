// Reads samples with the built command, and keeps the code that V8 compiled on the way.
import { writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { loadBundle } from '../cli/load-bundle.ts'
import { processHost } from '../cli/process-host.ts'

// V8 refuses code that was kept under other flags than those that the command starts with.
const host = { ...processHost(), ownsProcess: false }
const { program, script, cachePath } = loadBundle(pathToFileURL('dist/cli.cjs'))
const RUNS = [['samples/join.pcap'], ['samples/session.pcap', '--ndjson'], ['samples/session.pcap', '-g']]
for (const args of RUNS) await program.main(args, host)
writeFileSync(cachePath, script.createCachedData())
