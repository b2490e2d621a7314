//! A fast, statically typed scripting language for games.
