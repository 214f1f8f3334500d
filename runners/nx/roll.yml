variables:
  NX_SKIP_NX_CACHE: { value: 'true' }
