//! The exports and imports of the wasm module.
//!
//! The page asks for a buffer, writes a request's JSON and then its bytes there, and has it served.
//! No pointer from the page is ever followed. A trap leaves the runtime borrowed, so an instance that
//! has trapped cannot be used again by mistake.

#![allow(unsafe_code)]

use std::cell::RefCell;

use crate::{Channel, Page, Runtime};

// SAFETY: `web/src/runtime/instance.ts` defines both with these types, and only reads the memory.
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn send(channel: Channel, start: *const u8, len: usize);
    safe fn clock() -> f64;
}

const PAGE: Page =
    Page { send: |channel, bytes| send(channel, bytes.as_ptr(), bytes.len()), clock: || clock() };

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static RUNTIME: RefCell<Runtime> = {
        std::panic::set_hook(Box::new(|panic| (PAGE.send)(Channel::Panic, panic.to_string().as_bytes())));
        RefCell::new(Runtime::new(PAGE))
    };
}

/// Makes room for a request of `len` bytes in all.
// SAFETY: nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn symbel_buffer(len: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        *buffer = vec![0; len];
        buffer.as_mut_ptr()
    })
}

/// Serves the request in the buffer, whose first `json_len` bytes are its JSON.
// SAFETY: nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn symbel_serve(json_len: usize) {
    let buffer = BUFFER.take();
    let (request, bytes) = buffer.split_at(json_len.min(buffer.len()));
    RUNTIME.with_borrow_mut(|runtime| runtime.serve(request, bytes));
}
