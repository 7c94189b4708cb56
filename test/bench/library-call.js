// node library-call.js CALL FILE…: one call of the built library, as a user's program would make it.
import { argv } from 'node:process'
import { check, decode, diff, dissect, encode } from '../../dist/index.js'

const [call, ...files] = argv.slice(2)

if (call === 'check') await check(files[0])
else if (call === 'diff') await diff(files[0], files[1])
else {
  for await (const record of dissect(files[0], { layers: ['game'], reveal: true })) {
    if (call === 'encode') encode(record)
    if (call === 'decode') decode(encode(record), { gameVersion: record.protocol })
  }
}
