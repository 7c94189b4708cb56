// node peer-ndjson.js VERSION FILE: bedrock-protocol prints each packet of a file of length-prefixed packets as JSON.
// It is given the clear bytes and leaves chunks closed, so it does less than bedshark.
import { Buffer } from 'node:buffer'
import { readFileSync, writeSync } from 'node:fs'
import { createRequire } from 'node:module'
import { argv } from 'node:process'

const loadPeer = createRequire(`${import.meta.dirname}/../peers/`)
const { proto } = loadPeer('bedrock-protocol/src/transforms/serializer').createDeserializer(argv[2])
// bedshark prints bytes as hex and 64-bit integers as strings. These are the quickest ways to the same.
Buffer.prototype.toJSON = function () {
  return this.toString('hex')
}
BigInt.prototype.toJSON = function () {
  return this.toString()
}

const file = readFileSync(argv[3])
let lines = ''
for (let at = 0; at < file.length; at += 4 + file.readUInt32LE(at)) {
  const { data } = proto.parsePacketBuffer('mcpe_packet', file.subarray(at + 4, at + 4 + file.readUInt32LE(at)))
  const items = data.name === 'item_registry' ? data.params.itemstates : []
  for (const { name, runtime_id } of items)
    if (name === 'minecraft:shield') proto.setVariable('ShieldItemID', runtime_id)
  lines += `${JSON.stringify(data)}\n`
  if (lines.length > 65_536) lines = (writeSync(1, lines), '')
}
writeSync(1, lines)
