//! Whole values, stopping, and what a script asks of its environment.

use symbel_bytecode::{GlobalId, Type};

use crate::error::{ErrorKind, Outcome};
use crate::host::Input;
use crate::object::{Array, Call, Str, Value};
use crate::text::shorten;

/// The most of a script's message that an error holds, since errors lie outside the memory cap.
pub const MESSAGE_BYTES: usize = 64 * 1024;

pub fn equals<'a>(call: &mut Call<'a>, a: Value<'a>, b: Value<'a>) -> Outcome<bool> {
    call.equal(a, b)
}

pub fn freeze<'a>(call: &mut Call<'a>, value: Value<'a>) -> Outcome<Value<'a>> {
    call.freeze(value)?;
    Ok(value)
}

pub fn check_ready(call: &mut Call<'_>, global: i64, symbol: i64) -> Outcome {
    let (program, module) = (call.program, call.program.module());
    let (global, symbol) = (GlobalId(global as u32), symbol as u32);
    if call.initialised == module.initialisers.len()
        || program.initialisers.get(&(global, symbol)).is_none_or(|&step| step < call.initialised)
    {
        return Ok(());
    }
    let global = &module.globals[global.index()];
    let owner = match global.set.map(|set| &module.types[set.index()]) {
        Some(Type::Set(set)) => match &*set.symbols[symbol as usize - 1].name.text {
            "" => format!("{}.", set.name.text),
            name => format!("{}.{name}.", set.name.text),
        },
        _ => String::new(),
    };
    Err(call.fail(format_args!("`{owner}{}` is read before it is initialised", global.name.text)))
}

pub fn fail(call: &mut Call<'_>, message: Str<'_>) -> Outcome {
    Err(call.fail(format_args!("{}", shorten(&message, MESSAGE_BYTES))))
}

pub fn assert_failed(call: &mut Call<'_>, message: Str<'_>) -> Outcome {
    let colon = if message.is_empty() { "" } else { ": " };
    Err(call.fail(format_args!("assertion failed{colon}{}", shorten(&message, MESSAGE_BYTES))))
}

pub fn exit(call: &mut Call<'_>, code: i64) -> Outcome {
    Err(call.stop(ErrorKind::Exit(code), format_args!("the script exited with status {code}")))
}

pub fn args<'a>(call: &mut Call<'a>) -> Outcome<Array<'a>> {
    let args = call.ask(|environment| Ok(environment.args()))?;
    let array = call.new_array(call.result_type(), args.len() as u64)?;
    for arg in &args {
        let string = call.new_string(arg)?;
        array.push_string(call, string.span())?;
    }
    Ok(array.done())
}

pub fn read_file<'a>(call: &mut Call<'a>, path: Str<'a>) -> Outcome<Option<Str<'a>>> {
    call.flush()?;
    let most = call.largest_object();
    let content = call.ask(|environment| environment.read_file(&path, most))?;
    content.map(|content| call.new_string(&content)).transpose()
}

pub fn clock(call: &mut Call<'_>) -> Outcome<f64> {
    call.ask(|environment| environment.clock())
}

pub fn poll_line<'a>(call: &mut Call<'a>) -> Outcome<(bool, Option<Str<'a>>)> {
    call.flush()?;
    Ok(match call.ask(|environment| environment.poll_line())? {
        Input::Line(line) => (true, Some(call.new_string(&line)?)),
        Input::Ended => (true, None),
        Input::Pending => (false, None),
    })
}
