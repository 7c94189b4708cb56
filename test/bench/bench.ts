// npm run bench -- [--rounds N] [--megabytes N] [--only PATTERN] [--against CHECKOUT]: bedshark beside its peers, in one run.
import { execFileSync } from 'node:child_process'
import { linkSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import Table from 'cli-table3'
import { dissect } from '../../src/index.ts'
import { readSession, writeJoins, writeLog, writeTraffic, type Input } from './inputs.ts'
import { measure, type Cost } from './measure.ts'
import { terrainJobs } from './terrain.ts'
import { walkJobs, type Job } from './walks.ts'

const PROJECT = fileURLToPath(new URL('../..', import.meta.url))
const JOINS = 60
const TERRAIN_MEGABYTES = 110

const { values } = parseArgs({
  options: {
    rounds: { type: 'string', default: '3' },
    megabytes: { type: 'string', default: '50' },
    only: { type: 'string', default: '' },
    against: { type: 'string' },
  },
})
const bedshark = (args: string[], checkout = PROJECT) => [process.execPath, join(checkout, 'bin/bedshark.js'), ...args]
const isChosen = (job: string) => new RegExp(values.only, 'i').test(job)
const tshark = (...args: string[]) => ['tshark', '-n', '-r', ...args]

const folder = mkdtempSync(join(tmpdir(), 'bedshark-bench-'))
try {
  const session = await readSession()
  const megabytes = Number(values.megabytes)
  const [traffic, twin, nethernet] = (['raknet', 'twin', 'nethernet'] as const).map((name) =>
    writeTraffic(join(folder, name), session, megabytes, name),
  )
  const joins = writeJoins(join(folder, 'joins'), session, JOINS)
  const log = writeLog(join(folder, 'log'), session, megabytes)
  const keyless = join(folder, 'keyless.pcap')
  const small = join(PROJECT, 'samples/join.pcap')
  linkSync(traffic.path, keyless)

  const [ndjson, list] = [[traffic.path, '--ndjson'], [traffic.path]]
  compare([
    ['NDJSON, every field', ndjson, 'tshark -T ek', tshark(traffic.path, '-T', 'ek')],
    ['The text list', list, "tshark's list", tshark(traffic.path)],
    [`The list of ${JOINS} joins`, [joins.path], "tshark's list", tshark(joins.path)],
    ['The list with no keys', [keyless], "tshark's list", tshark(traffic.path)],
    ['The list of NetherNet', [nethernet.path], "tshark's list", tshark(nethernet.path)],
    ['A small sample', [small], "tshark's list", tshark(small)],
    ['diff of two runs', ['diff', traffic.path, twin.path], 'NDJSON of one', bedshark(ndjson)],
    ['-Y disconnect', [...list, '-Y', 'disconnect'], 'The text list', bedshark(list)],
    ['stats', ['stats', traffic.path], 'The text list', bedshark(list)],
    ['check', ['check', traffic.path], 'The text list', bedshark(list)],
    ['The list of a packet log', [log.path], 'The text list', bedshark(list)],
    ...(await walkJobs(folder, 1, bedshark)),
    ...(await walkJobs(folder, 10, bedshark)),
    // These inputs take minutes to write.
    ...(values.only === '' || /terrain/i.test(values.only)
      ? await terrainJobs(folder, TERRAIN_MEGABYTES, bedshark)
      : []),
  ])
  if (isChosen('view') && values.against === undefined) {
    const { path } = writeTraffic(join(folder, 'view'), session, 2 * megabytes, 'raknet')
    console.log(`view, on ${2 * megabytes} MB`)
    execFileSync(process.execPath, [...process.execArgv, join(PROJECT, 'test/bench/view.ts'), path], {
      stdio: 'inherit',
    })
  }
  for (const input of [traffic, nethernet, joins, log]) await proveDecoded(input)
} finally {
  rmSync(folder, { recursive: true })
}

/** With --against, each command's peer is the same command in another built checkout. */
function compare(all: Job[]) {
  const rows = all
    .filter(([job, args]) => isChosen(job) && (values.against === undefined || Array.isArray(args)))
    .map(([job, args, peerName, peer]) => ({
      job,
      peerName: values.against ?? peerName,
      commands: Array.isArray(args)
        ? [bedshark(args), values.against === undefined ? peer : bedshark(args, values.against)]
        : [args.command, peer],
    }))
  const costOf = medianCosts(rows.flatMap(({ commands }) => commands))
  const head = ['Job', 'Against', 'Seconds', 'Wall ratio', 'CPU ratio', 'Peak MB']
  const table = new Table({ head, style: { head: [], border: [], compact: true } })
  for (const { job, peerName, commands } of rows) {
    const [ours, theirs] = commands.map(costOf)
    const seconds = `${ours.wall.toFixed(2)} / ${theirs.wall.toFixed(2)}`
    const ratios = [ours.wall / theirs.wall, ours.cpu / theirs.cpu].map((ratio) => ratio.toFixed(2))
    table.push([job, peerName, seconds, ...ratios, `${ours.megabytes.toFixed(0)} / ${theirs.megabytes.toFixed(0)}`])
  }
  console.log(
    `Median of ${values.rounds}; ${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}\n${table}`,
  )
}

/** The commands take turns, so that a busy moment does not fall on one of them alone. Memory is the highest seen. */
function medianCosts(commands: string[][]): (command: string[]) => Cost {
  const runs = new Map(commands.map((command): [string, Cost[]] => [JSON.stringify(command), []]))
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const [command, costs] of runs) costs.push(measure(JSON.parse(command)))
  }
  return (command) => {
    const costs = runs.get(JSON.stringify(command))!.sort((a, b) => a.wall - b.wall)
    return { ...costs[costs.length >> 1], megabytes: Math.max(...costs.map(({ megabytes }) => megabytes)) }
  }
}

async function proveDecoded({ path, packets }: Input) {
  let decoded = 0
  for await (const { fields, problems } of dissect(path, { layers: ['game'] })) {
    if (fields !== null && problems.every(({ severity }) => severity !== 'error')) decoded++
  }
  const size = `${(statSync(path).size / 1e6).toFixed(0)} MB`
  console.log(
    `${path.slice(folder.length + 1)}, ${size}: ${decoded} of the ${packets} game packets written were decoded`,
  )
  if (decoded !== packets) process.exitCode = 1
}
