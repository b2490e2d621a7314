//! The lexer, parser and formatter of the Symbel language.
