//! The methods of maps. Those that take a key are compiled once for each form of key.

use crate::error::{Failed, Outcome};
use crate::object::{Array, Call, Cursor, Keys, Map, Value};

pub fn new<'a>(call: &mut Call<'a>) -> Outcome<Map<'a>> {
    call.new_map(call.result_type())
}

#[inline(always)]
pub fn index<'a, K: Keys>(
    call: &mut Call<'a>,
    this: Map<'a>,
    key: Value<'a>,
) -> Outcome<Value<'a>> {
    this.get::<K>(call, key)?.ok_or_else(|| missing(call, key))
}

#[cold]
#[inline(never)]
fn missing<'a>(call: &mut Call<'a>, key: Value<'a>) -> Failed {
    match call.describe(key) {
        Ok(key) => call.fail(format_args!("the map has no key {key}")),
        Err(failed) => failed,
    }
}

#[inline(always)]
pub fn set<'a, K: Keys>(
    call: &mut Call<'a>,
    this: Map<'a>,
    key: Value<'a>,
    value: Value<'a>,
) -> Outcome {
    this.set::<K>(call, key, value)
}

#[inline(always)]
pub fn get<'a, K: Keys>(
    call: &mut Call<'a>,
    this: Map<'a>,
    key: Value<'a>,
) -> Outcome<Option<Value<'a>>> {
    this.get::<K>(call, key)
}

#[inline(always)]
pub fn has<'a, K: Keys>(call: &mut Call<'a>, this: Map<'a>, key: Value<'a>) -> Outcome<bool> {
    Ok(this.get::<K>(call, key)?.is_some())
}

#[inline(always)]
pub fn remove<'a, K: Keys>(call: &mut Call<'a>, this: Map<'a>, key: Value<'a>) -> Outcome<bool> {
    this.remove::<K>(call, key)
}

pub fn next<'a>(
    call: &mut Call<'a>,
    this: Map<'a>,
    position: i64,
    stamp: i64,
) -> Outcome<(i64, i64, Option<Value<'a>>, Option<Value<'a>>)> {
    Ok(match this.next(call, Cursor { position: position as u64, stamp: stamp as u64 }) {
        Some((cursor, key, value)) => {
            (cursor.position as i64, cursor.stamp as i64, Some(key), Some(value))
        }
        None => (0, 0, None, None),
    })
}

pub fn len(_: &mut Call<'_>, this: Map<'_>) -> Outcome<i64> {
    Ok(this.len() as i64)
}

pub fn keys<'a>(call: &mut Call<'a>, this: Map<'a>) -> Outcome<Array<'a>> {
    collect(call, this, true)
}

pub fn values<'a>(call: &mut Call<'a>, this: Map<'a>) -> Outcome<Array<'a>> {
    collect(call, this, false)
}

fn collect<'a>(call: &mut Call<'a>, this: Map<'a>, keys: bool) -> Outcome<Array<'a>> {
    call.charge(this.bytes())?;
    let array = call.new_array(call.result_type(), this.len() as u64)?;
    this.iter().try_for_each(|(key, value)| array.push(call, if keys { key } else { value }))?;
    Ok(array.done())
}

pub fn clear<'a>(call: &mut Call<'a>, this: Map<'a>) -> Outcome {
    this.clear(call)
}

pub fn copy<'a>(call: &mut Call<'a>, this: Map<'a>) -> Outcome<Map<'a>> {
    call.copy_map(this)
}
