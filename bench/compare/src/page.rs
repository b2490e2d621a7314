//! Puts the figures into the manual, between `<!-- compare: NAME -->` and `<!-- end -->`.

use std::fs;

use anyhow::{Context, Result};

use crate::workload::{bench_folder, read};

const PAGE: &str = "../docs/performance.md";
const CHART: &str = "../docs/images/performance.svg";
const END: &str = "<!-- end -->";

/// Replaces the chart and the named parts of the page, and leaves its prose alone.
pub fn write(parts: &[(&str, String)], chart: &str) -> Result<()> {
    let path = bench_folder().join(PAGE);
    let page = parts.iter().try_fold(read(&path)?, |page, (name, text)| fill(&page, name, text))?;
    fs::write(path, page)?;
    Ok(fs::write(bench_folder().join(CHART), chart)?)
}

fn fill(page: &str, name: &str, text: &str) -> Result<String> {
    let start = format!("<!-- compare: {name} -->");
    let around = page.split_once(&start).and_then(|(before, rest)| {
        let after = rest[rest.find("<!--")?..].strip_prefix(END)?;
        Some((before, after))
    });
    let (before, after) = around.with_context(|| {
        format!(
            "the page lacks `{start}` with `{END}` after it; add them, and use `--last --write`"
        )
    })?;
    Ok(format!("{before}{start}\n\n{text}\n{END}{after}"))
}
