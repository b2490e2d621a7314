//! The methods of maps. Those that take a key are compiled once for each form of key, and for the
//! common sizes: keys of `N` words and values of `M`, where 0 stands for any.

use crate::error::{Failed, Outcome};
use crate::object::{Array, Call, Cursor, Fixed, Keys, Map, Value};

#[inline(always)]
pub fn new<'a>(call: &mut Call<'a>) -> Outcome<Map<'a>> {
    call.new_map(call.result_type())
}

#[inline(always)]
pub fn index<'a, K: Keys, const N: usize, const M: usize>(
    call: &mut Call<'a>,
    this: Map<'a>,
    key: Fixed<'a, N>,
) -> Outcome<Fixed<'a, M>> {
    this.fixed::<N, M>().get::<K>(call, key.0)?.map(Fixed).ok_or_else(|| missing(call, key.0))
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
pub fn set<'a, K: Keys, const N: usize, const M: usize>(
    call: &mut Call<'a>,
    this: Map<'a>,
    key: Fixed<'a, N>,
    value: Fixed<'a, M>,
) -> Outcome {
    this.fixed::<N, M>().set::<K>(call, key.0, value.0)
}

#[inline(always)]
pub fn get<'a, K: Keys, const N: usize, const M: usize>(
    call: &mut Call<'a>,
    this: Map<'a>,
    key: Fixed<'a, N>,
) -> Outcome<Option<Fixed<'a, M>>> {
    Ok(this.fixed::<N, M>().get::<K>(call, key.0)?.map(Fixed))
}

#[inline(always)]
pub fn has<'a, K: Keys, const N: usize, const M: usize>(
    call: &mut Call<'a>,
    this: Map<'a>,
    key: Fixed<'a, N>,
) -> Outcome<bool> {
    Ok(get::<K, N, M>(call, this, key)?.is_some())
}

#[inline(always)]
pub fn remove<'a, K: Keys, const N: usize, const M: usize>(
    call: &mut Call<'a>,
    this: Map<'a>,
    key: Fixed<'a, N>,
) -> Outcome<bool> {
    this.fixed::<N, M>().remove::<K>(call, key.0)
}

type Round<'a, const N: usize, const M: usize> =
    (i64, i64, Option<Fixed<'a, N>>, Option<Fixed<'a, M>>);

#[inline(always)]
pub fn next<'a, const N: usize, const M: usize>(
    call: &mut Call<'a>,
    this: Map<'a>,
    position: i64,
    stamp: i64,
) -> Outcome<Round<'a, N, M>> {
    Ok(
        match this
            .fixed::<N, M>()
            .next(call, Cursor { position: position as u64, stamp: stamp as u64 })
        {
            Some((cursor, key, value)) => {
                (cursor.position as i64, cursor.stamp as i64, Some(Fixed(key)), Some(Fixed(value)))
            }
            None => (0, 0, None, None),
        },
    )
}

#[inline(always)]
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
