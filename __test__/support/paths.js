/** The values at the dotted paths that are the keys of `want`, to compare with it. */
export const valuesAt = (found, want) =>
  Object.fromEntries(
    Object.keys(want).map((path) => [path, path.split('.').reduce((value, key) => value?.[key], found)]),
  )
