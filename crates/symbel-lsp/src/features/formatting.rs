//! Formats a whole document. The editor's options are ignored, as there is one style.

use lsp_types::TextEdit;
use symbel_syntax::Span;

use super::{Context, InDocument};

/// `None` if it does not parse. Its line ends and its byte-order mark are the editor's business, and stay.
pub fn format(context: Context, params: InDocument) -> Option<Vec<TextEdit>> {
    let source = context.workspace.script(&params.text_document.uri)?;
    let old = source.text().trim_start_matches('\u{feff}');
    let mut new = symbel_syntax::format(source.text()).ok()?;
    if old.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if new == old {
        return Some(Vec::new());
    }

    // The edit leaves out the lines that stay at either end, so that marks and the cursor do too.
    let lines = |text| str::split_inclusive(text, '\n');
    let head = common_length(lines(old), lines(&new));
    let tail = common_length(lines(&old[head..]).rev(), lines(&new[head..]).rev());
    let (start, end) = (source.text().len() - old.len() + head, source.text().len() - tail);
    let range = source.lines.range(Span::new(start as u32, end as u32));
    Some(vec![TextEdit { range, new_text: new[head..new.len() - tail].to_owned() }])
}

fn common_length<'t>(a: impl Iterator<Item = &'t str>, b: impl Iterator<Item = &'t str>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
}
