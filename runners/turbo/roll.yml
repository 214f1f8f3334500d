variables:
  TURBO_FORCE: { value: 'true' }
