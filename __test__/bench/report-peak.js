// Reports this process's peak memory, in kB, on descriptor 3. On Linux, `maxRSS` starts from the parent's.

import { readFileSync, writeSync } from 'node:fs'

const peak = () =>
  process.platform === 'linux'
    ? readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\s*(\d+)/)[1]
    : process.resourceUsage().maxRSS
process.on('exit', () => writeSync(3, String(peak())))
