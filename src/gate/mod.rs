//! The table of tests and their fates, as a function of what was measured. It knows no log and starts no process.
