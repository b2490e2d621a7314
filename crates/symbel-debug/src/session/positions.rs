//! Files, lines and columns as the client names and counts them.

use serde_json::{Value as Json, json};
use symbel_bytecode::FileId;

use super::Session;
use crate::Answer;
use crate::transport::Request;
use crate::view::Target;

/// A line and a column, counted from the client's `origin` and in its UTF-16 units.
pub fn for_client(
    target: &Target,
    origin: [u32; 2],
    file: FileId,
    line: u32,
    column: u32,
) -> [u32; 2] {
    let [line_index, before] = [line, column].map(|number| number.saturating_sub(1));
    let wide =
        target.line(file, line).take(before as usize).filter(|it| it.len_utf16() == 2).count();
    [line_index + origin[0], before + wide as u32 + origin[1]]
}

/// A file, under the path by which the client `knows` it if there is one. Any other that is not on the
/// game's disk has a reference, with which the client gets its text.
pub fn source(target: &Target, file: FileId, knows: Option<&str>) -> Json {
    let own = target.path(file);
    let mut source =
        json!({ "name": own.rsplit(['/', '\\']).next(), "path": knows.unwrap_or(own) });
    let absolute =
        std::path::absolute(own).ok().filter(|_| target.files[file.index()].real_path.is_some());
    match absolute {
        _ if knows.is_some() => {}
        Some(absolute) => source["path"] = absolute.to_string_lossy().into(),
        None => source["sourceReference"] = (file.0 + 1).into(),
    }
    source
}

/// The path of a `Source` that the client has sent.
pub fn requested_path(target: &Target, source: &Json) -> Answer<String> {
    let referred = source["sourceReference"]
        .as_u64()
        .and_then(|id| target.module().files.get(id.checked_sub(1)? as usize));
    let path = referred.map(|file| &file.path[..]).or(source["path"].as_str());
    path.map(str::to_owned).ok_or_else(|| "the source has no path".to_owned())
}

impl Session {
    pub(super) fn source(&self, target: &Target, file: FileId) -> Json {
        source(target, file, self.breakpoints.path_of(target, file))
    }

    pub(super) fn loaded_sources(&self, target: &Target) -> Json {
        let files =
            (0..).map(FileId).zip(&target.module().files).filter(|(_, file)| !file.built_in);
        json!({ "sources": files.map(|(id, _)| self.source(target, id)).collect::<Vec<_>>() })
    }

    /// Serves `source`, for the files of the program alone.
    pub(super) fn source_text(&self, target: &Target, request: &Request) -> Answer {
        let path = requested_path(target, &request.arguments)
            .or_else(|_| requested_path(target, &request.arguments["source"]))?;
        let text = target.find_file(&path).and_then(|file| target.text(file));
        text.map(|text| json!({ "content": text }))
            .ok_or_else(|| format!("the program has no file {path}"))
    }
}
