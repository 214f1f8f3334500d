//! Finds a project's commands and code, and writes its first gate.
