// Builds the addon with the Cargo profile that INQUEST_PROFILE names: dev, release (the default) or dist.
// It is a variable because `npm pack` runs this as `prepare`, which takes no flags.

import { buildAddon } from './lib/build.js'

const profile = process.env.INQUEST_PROFILE ?? 'release'
buildAddon(...(profile === 'dev' ? [] : ['--profile', profile]), ...process.argv.slice(2))
