// The floor: plain Node that decodes every log under a folder and parses each line, keeping nothing.

import { readFileSync } from 'node:fs'
import { zstdDecompressSync } from 'node:zlib'
import { logsUnder } from '../support/cli.js'

const MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd])
const BATCH_BYTES = 1 << 20

let rows = 0
for (const log of logsUnder(process.argv[2])) {
  const stored = readFileSync(log)
  // Many frames a call is the fastest way that Node has. A cut at false magic bytes would throw, not skip work.
  for (let start = 0, end; start < stored.length; start = end) {
    end = stored.indexOf(MAGIC, start + BATCH_BYTES)
    if (end < 0) end = stored.length
    const text = zstdDecompressSync(stored.subarray(start, end))
    for (let from = 0, to; (to = text.indexOf('\n', from)) >= 0; from = to + 1)
      rows += JSON.parse(text.toString('utf8', from, to)).type ? 1 : 0
  }
}
console.log(rows)
