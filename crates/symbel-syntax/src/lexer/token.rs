//! The kinds of token.
//!
//! Every pattern here is ASCII with only simple loops, because logos recurses on any other repetition in
//! a debug build. Quoted text, comments and other letters are finished by the [lexer](super).

use logos::Logos;

use crate::Span;

/// A token. Only white space and a byte-order mark lie between tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Which token.
    pub kind: TokenKind,
    /// Its source. Empty only for the end of the file and the closers of a broken `$"..."`.
    pub span: Span,
}

macro_rules! token_kinds {
    (
        keywords { $($keyword:ident $word:tt)+ }
        signs { $($sign:ident $symbol:tt)+ }
        $($rest:tt)+
    ) => {
        /// What a [`Token`] is. A soft keyword is a [`Name`](Self::Name). `>>` is two `>`, so that it
        /// can close two lists of type arguments.
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[logos(skip r"[ \t\r\n\x0C]+")]
        pub enum TokenKind {
            $(#[doc = concat!("`", $word, "`")] #[token($word)] $keyword,)+
            $(#[doc = concat!("`", $symbol, "`")] #[token($symbol)] $sign,)+
            $($rest)+
        }

        /// The words that cannot be names.
        pub const RESERVED_WORDS: &[&str] = &[$($word),+];

        impl TokenKind {
            /// Whether this is a reserved word.
            pub const fn is_keyword(self) -> bool {
                matches!(self, $(TokenKind::$keyword)|+)
            }

            /// How a reserved word or a sign is written; empty for other tokens.
            pub const fn spelling(self) -> &'static str {
                match self {
                    $(TokenKind::$keyword => $word,)+
                    $(TokenKind::$sign => $symbol,)+
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    keywords {
        Break "break" Class "class" Const "const" Continue "continue" Defer "defer" Do "do" Else "else"
        Enum "enum" Extern "extern" False "false" Fn "fn" For "for" If "if" Import "import" In "in"
        Interface "interface" None "none" Out "out" Private "private" Ref "ref" Return "return"
        Select "select" Spawn "spawn" Struct "struct" Task "task" This "this" True "true" Var "var"
        Void "void" While "while" Yield "yield"
    }
    signs {
        LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
        Comma "," Semi ";" Colon ":" Dot "." DotDot ".." At "@" Arrow "->" FatArrow "=>"
        Question "?" QuestionDot "?." Coalesce "??" Bang "!" Tilde "~" PlusPlus "++" MinusMinus "--"
        Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Shl "<<" Amp "&" Caret "^" Pipe "|"
        Lt "<" Le "<=" Gt ">" Ge ">=" EqEq "==" Ne "!=" AndAnd "&&" OrOr "||"
        Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
        ShlAssign "<<=" AmpAssign "&=" CaretAssign "^=" PipeAssign "|=" CoalesceAssign "??="
    }

    /// A name or a soft keyword.
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    /// An integer or float literal.
    #[regex("[0-9]")]
    Number,
    /// `'a'`
    #[token("'")]
    Char,
    /// A string literal of one line or several.
    #[token("\"")]
    String,
    /// `#lamp` or `#"pick up"`
    #[token("#")]
    Word,
    /// The `$"` or `$"""` that opens an interpolated string.
    #[token("$\"")]
    InterpolationStart,
    /// Literal text in an interpolated string.
    InterpolationText,
    /// The `{` of a hole.
    HoleStart,
    /// From the `:` of a hole up to its `}`.
    FormatSpec,
    /// The `}` of a hole.
    HoleEnd,
    /// The quotes that close an interpolated string.
    InterpolationEnd,
    /// A `//` comment or a `#!` first line, without the line end.
    #[token("//")]
    LineComment,
    /// A `///` comment, without the line end.
    DocComment,
    /// `/* ... */`
    #[token("/*")]
    BlockComment,
    /// Text that is no token, such as a string that never ends. It has been reported.
    Error,
    /// The end of the file. Never in [`Parsed::tokens`](crate::Parsed::tokens).
    Eof,
}

/// The words that are special only in some places.
pub const SOFT_KEYWORDS: &[&str] = &[
    "as", "end", "set", "symbol", "state", "frame", "next", "push", "pop", "stay", "then", "on",
    "test",
];

impl TokenKind {
    /// Whether this is a comment of any form.
    pub const fn is_comment(self) -> bool {
        matches!(self, TokenKind::LineComment | TokenKind::DocComment | TokenKind::BlockComment)
    }
}
