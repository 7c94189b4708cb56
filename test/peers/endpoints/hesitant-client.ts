// A NetherNet client that has its answer and does not connect: hesitant-client.ts client OPTIONS. It sends one valid ICE
// check to the proxy's LAN candidate from each address of `from`, and prints those that were answered.
import { once } from 'node:events'
import { classes, Message, methods } from 'werift'
import { boundSocket } from '../../endpoint/mock-raknet.ts'
import { Peer } from './webrtc.ts'

const { host, port, lan, from } = JSON.parse(process.argv[3])
const offer = await new Peer({ stack: 'libdatachannel', host, port }).connection.offer()
const answer = await (await fetch(`http://${host}:${port}/v1/join/1`, { method: 'POST', body: offer })).text()
const valueOf = (sdp: string, name: string) => new RegExp(`^a=${name}:(\\S+)`, 'm').exec(sdp)![1]
const candidatePort = Number(new RegExp(` ${lan} (\\d+) typ host`).exec(answer)![1])

const answered: string[] = []
let reply: Promise<unknown> | undefined
for (const address of from) {
  const socket = await boundSocket(address)
  const check = new Message(methods.BINDING, classes.REQUEST)
  check.setAttribute('USERNAME', `${valueOf(answer, 'ice-ufrag')}:${valueOf(offer, 'ice-ufrag')}`)
  check.setAttribute('PRIORITY', 1).setAttribute('ICE-CONTROLLING', 1n)
  check.addMessageIntegrity(Buffer.from(valueOf(answer, 'ice-pwd'))).addFingerprint()
  reply = once(socket, 'message').then(() => answered.push(address))
  await new Promise((resolve) => socket.send(check.bytes, candidatePort, lan, resolve))
}
// The checks are read in order, so an answer to an earlier one would have come by now.
await reply
await new Promise(setImmediate)
process.stdout.write(`${JSON.stringify(answered)}\n`, () => process.kill(process.pid, 'SIGKILL'))
