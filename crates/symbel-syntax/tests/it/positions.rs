//! Lines and columns, and how they are shown.

use symbel_syntax::{
    ColumnUnit, Diagnostic, FileId, LineIndex, Position, SourceFile, Span, render,
};

#[test]
fn columns_skip_the_byte_order_mark_and_count_in_either_unit() {
    let text = "\u{feff}aé😀b\r\n\tc\n";
    let index = LineIndex::new(text);
    assert_eq!(index.line_count(), 3);
    for (found, line, chars, utf16) in
        [('a', 0, 0, 0), ('😀', 0, 2, 2), ('b', 0, 3, 4), ('\r', 0, 4, 5), ('c', 1, 1, 1)]
    {
        let offset = text.find(found).unwrap() as u32;
        for (unit, column) in [(ColumnUnit::Char, chars), (ColumnUnit::Utf16, utf16)] {
            assert_eq!(index.position(offset, unit), Position { line, column });
            assert_eq!(index.offset(Position { line, column }, unit), offset);
        }
    }
    assert_eq!(index.line_column(0), (1, 1));
}

#[test]
fn places_that_do_not_exist_are_clamped() {
    let index = LineIndex::new("😀b\r\nc");
    let offset = |line, column| index.offset(Position { line, column }, ColumnUnit::Utf16);
    assert_eq!([offset(0, 1), offset(0, u32::MAX), offset(9, 0)], [0, 5, 8]);
    assert_eq!([2, 6, 99].map(|offset| index.line_column(offset)), [(1, 1), (1, 3), (2, 2)]);
}

#[test]
fn labels_may_lie_in_several_files() {
    let files = [
        SourceFile { name: "npc/goblin.sy", text: "\u{feff}int hp;\r\n" },
        SourceFile {
            name: "main.sy",
            text: "import npc.goblin;\n\nmain() {\n\thp = \"é\" + \"full\";\n}\n",
        },
    ];
    let error = Diagnostic::error(Span::new(35, 48), "expected `int`, found `string`")
        .in_file(FileId(1))
        .with_label("a `string`")
        .with_secondary(Span::new(30, 32), "an `int`")
        .with_secondary_in(FileId(0), Span::new(7, 9), "declared here")
        .with_help("convert it with `to_int()`");
    let errors = [error, Diagnostic::warning(Span::new(999, 9999), "past the end")];
    insta::assert_snapshot!(render(&errors, &files, false));
    assert!(render(&errors, &files, true).contains('\x1b'));
}

#[test]
fn a_huge_line_is_cut_and_keeps_its_column() {
    let half = "1, ".repeat(170_000);
    let text = format!("var x = [{half}1 1, {half}];");
    insta::assert_snapshot!(crate::report(&text));
    let coloured = render(
        &symbel_syntax::parse(&text).errors,
        &[SourceFile { name: "main.sy", text: &text }],
        true,
    );
    assert!(coloured.contains("main.sy:1:510012"));
}
