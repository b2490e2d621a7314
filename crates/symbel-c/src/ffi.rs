//! The pointers that C passes, and the bytes that go each way.

use std::ffi::{CStr, CString, c_char, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::error::{Failure, Result, Status, report};

/// A `const char *`: null, or bytes up to a NUL that last for the call.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Text<'a> {
    pub(crate) const NULL: Text<'static> = Text(std::ptr::null(), PhantomData);

    /// # Safety
    ///
    /// `text` is null, or a C string that lasts for `'a`.
    pub(crate) unsafe fn new(text: *const c_char) -> Text<'a> {
        Text(text, PhantomData)
    }

    pub(crate) fn of(text: &'a CStr) -> Text<'a> {
        Text(text.as_ptr(), PhantomData)
    }

    pub(crate) fn optional(self, what: &str) -> Result<Option<&'a str>> {
        // SAFETY: as the type promises.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(|text| utf8(text.to_bytes(), what)).transpose()
    }

    pub(crate) fn get(self, what: &str) -> Result<&'a str> {
        given(self.optional(what)?, what)
    }

    /// For a doc comment or a message, which no stray byte should make fail.
    pub(crate) fn lossy(self) -> String {
        // SAFETY: as the type promises.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// A pointer of the host that is only ever handed back to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Data(pub *mut c_void);

// SAFETY: it is never followed here, and the header says on which threads the host gets it back.
unsafe impl Send for Data {}
// SAFETY: likewise.
unsafe impl Sync for Data {}

/// Refuses a null argument.
#[inline]
pub(crate) fn given<T>(argument: Option<T>, what: &str) -> Result<T> {
    argument.ok_or_else(|| Failure::misuse(format_args!("{what} is null")))
}

pub(crate) fn utf8<'a>(bytes: &'a [u8], what: &str) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| Failure::misuse(format_args!("{what} is not UTF-8")))
}

/// A C string, cut short if `text` holds a NUL.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// A C array, which may be null if it is empty.
///
/// # Safety
///
/// `items` is null, or `count` items that last for `'a`.
#[inline]
pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize, what: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    given((!items.is_null()).then_some(()), what)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::misuse(format_args!("{what} cannot have the size {count}")));
    }
    // SAFETY: as the caller promises.
    Ok(unsafe { std::slice::from_raw_parts(items, count) })
}

/// The body of an export that fills `out`, with its default if `make` fails.
pub(crate) fn produce<T: Default>(
    out: Option<&mut MaybeUninit<T>>,
    make: impl FnOnce() -> Result<T>,
) -> Status {
    report(|| {
        let out = given(out, "the place for the result")?.write(T::default());
        make().map(|made| *out = made)
    })
}

/// The variant that C has put in an enum, which may be any number. `all` lists them from 0.
#[inline]
pub(crate) fn variant<T: Copy>(given: MaybeUninit<T>, all: &[T]) -> Option<T> {
    const { assert!(size_of::<T>() == size_of::<u32>()) };
    // SAFETY: the sizes are equal, and C has written a number.
    all.get(unsafe { std::mem::transmute_copy::<_, u32>(&given) } as usize).copied()
}

/// Bytes that the host owns until `symbel_buffer_free`. A NUL follows them.
#[repr(C)]
pub struct Buffer {
    data: *const c_char,
    size: usize,
}

impl Default for Buffer {
    fn default() -> Buffer {
        Buffer { data: std::ptr::null(), size: 0 }
    }
}

impl From<Vec<u8>> for Buffer {
    fn from(mut bytes: Vec<u8>) -> Buffer {
        let size = bytes.len();
        bytes.push(0);
        Buffer { data: Box::into_raw(bytes.into_boxed_slice()).cast(), size }
    }
}

/// Frees the bytes of a buffer, and empties it.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_buffer_free(buffer: Option<&mut Buffer>) {
    let Buffer { data, size } = buffer.map(std::mem::take).unwrap_or_default();
    if !data.is_null() {
        // SAFETY: a buffer that is not empty came from such a box.
        drop(unsafe {
            Box::from_raw(std::ptr::slice_from_raw_parts_mut(data as *mut u8, size + 1))
        });
    }
}

/// Takes the answer of a callback, through `symbel_sink_add`.
#[derive(Default)]
pub struct Sink(pub(crate) Vec<Vec<u8>>);

impl Sink {
    pub(crate) fn into_text(self) -> String {
        String::from_utf8_lossy(&self.0.concat()).into_owned()
    }
}

/// Copies `size` bytes to a sink.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_sink_add(
    sink: Option<&mut Sink>,
    bytes: *const c_void,
    size: usize,
) -> Status {
    report(|| {
        // SAFETY: the host passes that many bytes.
        let bytes = unsafe { slice(bytes.cast::<u8>(), size, "the content")? };
        given(sink, "the sink")?.0.push(bytes.to_vec());
        Ok(())
    })
}
