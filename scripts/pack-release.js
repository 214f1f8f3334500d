// Packs the binaries in js/native for npm, and prints the tarballs in the order in which to publish them.

import { packRelease } from './lib/release.js'

console.log(packRelease().join('\n'))
