//! A script's save slots, kept by the page.
//!
//! A browser's storage answers later, so a slot is first refused as `WouldBlock` and becomes an errand
//! for the page. The VM asks again after the next tick, and then finds the page's answer.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard};

use symbel::{SlotError, Slots};

use crate::protocol::{Failure, Problem, Progress};
use crate::{Channel, Page};

/// Shared by a VM and its session.
#[derive(Clone)]
pub struct PageSlots {
    page: Page,
    exchange: Arc<Mutex<Exchange>>,
}

#[derive(Default)]
struct Exchange {
    /// What the page has been asked for, as the state that tells it so.
    errand: Option<Progress>,
    /// An errand that is done, and its bytes if it succeeded.
    answer: Option<(Progress, Option<Vec<u8>>)>,
}

impl PageSlots {
    pub fn new(page: Page) -> PageSlots {
        PageSlots { page, exchange: Arc::default() }
    }

    /// What the page has to do before the next tick.
    pub fn errand(&self) -> Option<Progress> {
        self.exchange().errand.clone()
    }

    pub fn answer(&self, bytes: Option<Vec<u8>>) {
        let exchange = &mut *self.exchange();
        exchange.answer = exchange.errand.take().map(|errand| (errand, bytes));
    }

    pub fn has_answer(&self) -> bool {
        self.exchange().answer.is_some()
    }

    /// An answer holds for one tick. If its job was cancelled, no later `save` may take it for its own.
    pub fn forget_answer(&self) {
        self.exchange().answer = None;
    }

    fn exchange(&self) -> MutexGuard<'_, Exchange> {
        self.exchange.lock().expect("nothing panics while it is held")
    }

    fn ask(&self, errand: Progress, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut exchange = self.exchange();
        if let Some((_, bytes)) = exchange.answer.take_if(|answer| answer.0 == errand) {
            return bytes.ok_or(ErrorKind::NotFound.into());
        }
        if exchange.errand.is_none() {
            exchange.errand = Some(errand);
            (self.page.send)(Channel::Bytes, bytes);
        }
        Err(ErrorKind::WouldBlock.into())
    }
}

impl Slots for PageSlots {
    fn write(&mut self, slot: &str, save: &[u8]) -> io::Result<()> {
        self.ask(Progress::Saving { slot: slot.to_owned() }, save).map(drop)
    }

    fn read(&mut self, slot: &str, _most: usize) -> io::Result<Vec<u8>> {
        self.ask(Progress::Loading { slot: slot.to_owned() }, &[])
    }

    fn failed(&mut self, slot: &str, error: &SlotError) {
        // The page knows of its own storage's failures.
        if let SlotError::Save(error) = error {
            let message = format!("the save `{slot}`: {error}");
            let report = format!("error: {message}\n");
            let problem = Problem { message, ..Problem::default() };
            self.page.send_json(Channel::Error, &Failure { problem, report });
        }
    }
}
