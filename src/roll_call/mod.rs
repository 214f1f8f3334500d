//! Asks a command's runners for every test by name.
