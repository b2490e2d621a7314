//! The Symbel virtual machine: heap, library, interpreter and jobs.
