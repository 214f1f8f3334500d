commands: [go fmt]
writes: true
output:
  silent_on_success: true
  lists_changes: true
