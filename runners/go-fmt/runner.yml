commands: [go fmt]
languages: go c
writes: true
output:
  silent_on_success: true
  lists_changes: true
