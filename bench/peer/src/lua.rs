//! The three implementations of Lua. One binary can link only one of them.

use mlua::Lua;

/// Runs `source`, which finds its size in `...`.
pub fn run(compiled: bool, source: &str, size: &str) -> crate::Outcome {
    Ok(open(compiled)?.load(source).call::<()>(size)?)
}

/// `Lua::new` would replace LuaJIT's allocator, which halves its speed where a program allocates much.
#[cfg(feature = "luajit")]
fn open(native: bool) -> mlua::Result<&'static Lua> {
    // SAFETY: the state is new, is never closed, and is used on this thread alone.
    let lua = unsafe {
        let state = mlua::ffi::luaL_newstate();
        assert!(!state.is_null(), "out of memory");
        mlua::ffi::luaL_openlibs(state);
        Lua::get_or_init_from_ptr(state)
    };
    lua.load(if native { "jit.on()" } else { "jit.off()" }).exec()?;
    Ok(lua)
}

/// The sandbox lets Luau resolve globals at load time and call built-ins directly.
#[cfg(feature = "luau")]
fn open(native: bool) -> mlua::Result<&'static Lua> {
    let lua = Box::leak(Box::new(Lua::new()));
    lua.set_compiler(mlua::chunk::Compiler::new().set_optimization_level(2).set_type_info_level(1));
    lua.enable_jit(native);
    lua.sandbox(true)?;
    Ok(lua)
}

#[cfg(feature = "lua54")]
fn open(_native: bool) -> mlua::Result<&'static Lua> {
    Ok(Box::leak(Box::new(Lua::new())))
}
