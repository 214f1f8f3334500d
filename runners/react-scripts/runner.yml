commands: [react-scripts build]
type: build
