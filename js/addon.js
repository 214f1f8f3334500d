import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'

/** @typedef {typeof import('./native/binding.cjs')} Addon */

const BINDING = fileURLToPath(new URL('./native/binding.cjs', import.meta.url))

/**
 * Loads the addon on first use, since an error at import would stop the host.
 * @returns {Addon}
 */
export function loadAddon() {
  if (!existsSync(BINDING)) {
    const checkout = fileURLToPath(new URL('..', import.meta.url))
    throw new Error(`this checkout is not built; run \`npm run build\` in ${checkout} (it needs Rust)`)
  }
  try {
    return createRequire(import.meta.url)(BINDING)
  } catch (error) {
    const platform = `${process.platform}-${process.arch}`
    throw new Error(
      `the addon for ${platform} did not load (${causes(error).join('; ')}); reinstall the package, or run \`npm run build\` in a checkout`,
      { cause: error },
    )
  }
}

/**
 * The platform loader hides the real errors, such as a glibc that is too old, in a chain under its own.
 * @param {unknown} error
 */
function causes(error) {
  const messages = []
  for (let link = error; link instanceof Error; link = link.cause) messages.unshift(link.message.split('\n')[0])
  const attempts = messages.length > 1 ? messages.slice(0, -1) : messages
  const failures = attempts.filter((message) => !message.startsWith('Cannot find module'))
  return failures.length > 0 ? failures : attempts.slice(0, 2)
}
