// `npm start` in a checkout: installs, and then shows a sample. With arguments, it runs bedshark with those instead.
const { spawnSync } = require('node:child_process')
const { argv, execPath, exit, stderr, stdout } = require('node:process')

const SAMPLE = 'samples/session.pcap'
/** What is left out so that the session fits on one screen. */
const ROUTINE = 'noise || name matches "resource_pack|handshake|settings|cache|radius|biome"'

function run(command, args, options = {}) {
  const { status } = spawnSync(command, args, { stdio: 'inherit', ...options })
  if (status !== 0) exit(status ?? 2)
}

stderr.write('Installing and building bedshark. The first time, this takes about a minute.\n')
run('npm run --silent setup', [], { shell: true, stdio: ['ignore', stderr, stderr] })
const given = argv.slice(2)
run(execPath, ['bin/bedshark.js', ...(given.length > 0 ? given : [SAMPLE, '-g', '-Y', `!(${ROUTINE})`])])
if (given.length === 0) {
  stdout.write(`
That was ${SAMPLE}, without its routine packets. Try these next:
  node bin/bedshark.js ${SAMPLE} -Y disconnect -V
  node bin/bedshark.js check ${SAMPLE}
  node bin/bedshark.js inventory ${SAMPLE}
`)
}
