//! Each snapshot shows a source, and then what its author reads.

macro_rules! errors {
    ($($name:ident $text:literal)*) => {$(
        #[test]
        fn $name() {
            let errors = crate::assemble($text).expect_err("it is refused");
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(format!("{}\n\n{errors}", $text));
            });
        }
    )*};
}

errors! {
    syntax r#"#defin A 1
mov r0, 1
func _Main {
    mov r0 1
    out "open
    out "\q"
    mov r0, 12abc
    mov r0,
    // a comment
func Next {
}"#

    unknown_names "#define LIMIT 3
func Report {
}
func _Main {
again:
    mvo r0, 1
    string.uper r0
    jl r0, LIMTI, again
    jmp agian
    call report
    new_array<strng[]> r0, 0
}"

    declared_twice "#define A 1
#define A 2
#define r1 3
func _Main {
here:
here:
}
func _Main {
}"

    operand_counts "func _Main {
    mov r0
    add 1, r0
    je r0, done
    push
    ret r0
    vlane r0, r1
    r0, r0 = string.to_int r1
done:
}"

    no_entry "func Main {
}"

    unset_registers "func Helper {
    out r0
}
func _Main {
    mov r0, 1
    je r0, 0, skip
    mov r1, 2
skip:
    out r1
}"

    uneven_stack "func Grows {
again:
    push 1
    jmp again
}
func Returns {
    pop r0
    je r0, 0, early
    push r0
    ret
early:
}
func Digs {
    pop r0
    call Digs
}
func _Main {
}"

    empty_stack "func _Main {
    pop r0
}"

    missing_argument "func Pair {
    pop r0
    pop r1
}
func _Main {
    push 1
    call Pair
}"

    clash_between_paths r#"func Register {
    mov r0, 1
    je r0, 0, meet
    mov r0, "one"
meet:
    out r0
}
func Slot {
    push 1
    je 1, 0, meet
    pop
    push 1.0
meet:
    pop r0
}
func _Main {
}"#

    clash_between_calls r#"func Show {
    pop r0
    out r0
    je 1, 0, other
    return 1
other:
    return 1.5
}
func _Main {
    push 1
    call Show
    push "two"
    call Show
}"#

    operand_types r#"#global name: string
func _Main {
    mov r0, 1
    add r0, 2.5
    mov r1, "a"
    add r1, "b"
    concat r2, "a", 1
    jl 1.5, 2, done
    get_global<name> r3
    string.upper r3
    len r4, 5
    map.new r5
    r6 = string.find "a", "b"
    string.slice r7, "a"
done:
}"#

    typed_structure "func _Main() {
    var r0: int
    inc r0
    return
    r0 = mov 1
last:
}
func Other(r1: int) {
    return
}
func Third(r0: bool) {
    return
}"

    typed_verifier "func _Main() {
    var r0: int
    r0 = add 1, 2.0
    return
}"

    data "#exact
#module (
    strings: [\"a\"],
    exprots: [],
)
func f() {
    return
}
#details f (sites: [1])"
}
