//! Moves source positions from one function's table to another's.

use symbel_bytecode::{Site, SiteId};

/// Copies sites on demand, each once and after those of the calls that it was inlined through.
pub struct SiteCopier<'a> {
    from: &'a [Site],
    /// The call through which all of them are now reached.
    call: Option<SiteId>,
    copies: Vec<Option<SiteId>>,
    chain: Vec<SiteId>,
}

impl<'a> SiteCopier<'a> {
    pub fn new(from: &'a [Site], call: Option<SiteId>) -> SiteCopier<'a> {
        SiteCopier { from, call, copies: vec![None; from.len()], chain: Vec::new() }
    }

    /// The id in `to` of `site`.
    pub fn copy(&mut self, site: SiteId, to: &mut Vec<Site>) -> SiteId {
        match self.copies.get(site.index()) {
            None => return self.call.unwrap_or_default(),
            Some(Some(copy)) => return *copy,
            Some(None) => {}
        }
        let mut next = self.from[site.index()].caller;
        while let Some(caller) = next.filter(|caller| self.copies[caller.index()].is_none()) {
            self.chain.push(caller);
            next = self.from[caller.index()].caller;
        }
        while let Some(caller) = self.chain.pop() {
            self.append(caller, to);
        }
        self.append(site, to)
    }

    fn append(&mut self, id: SiteId, to: &mut Vec<Site>) -> SiteId {
        let site = self.from[id.index()];
        let caller = site.caller.map_or(self.call, |caller| self.copies[caller.index()]);
        to.push(Site { caller, ..site });
        *self.copies[id.index()].insert(SiteId::new(to.len() - 1))
    }
}
