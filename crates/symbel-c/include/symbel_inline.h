/* The part of symbel.h that is compiled into the host. Include symbel.h.
 *
 * The SYMBEL_HOST_ macros put declarations in a symbol set of the host's own binary, and
 * symbel_loader_new hands them to the library, so they work whether that is static or shared.
 * They need symbel_sets.h. With a compiler that it refuses, define SYMBEL_NO_SETS and call
 * symbel_add_function and its kin. Names that end in an underscore are private.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef SYMBEL_INLINE_H
#define SYMBEL_INLINE_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SYMBEL_NO_SETS
#include "symbel_sets.h"
#endif

/* Returns from the enclosing function with the status of `expression`, unless that is SYMBEL_OK. */
#define SYMBEL_TRY(expression)                                                                     \
    do {                                                                                           \
        symbel_status symbel_status_ = (expression);                                               \
        if (symbel_status_ != SYMBEL_OK) return symbel_status_;                                    \
    } while (0)

/* ---- Making values. They point to what they are given, and copy nothing. ---- */

static inline symbel_value symbel_value_(symbel_kind kind) {
    symbel_value value;
    memset(&value, 0, sizeof value);
    value.kind = kind;
    return value;
}

static inline symbel_value symbel_none(void) { return symbel_value_(SYMBEL_NONE); }

static inline symbel_value symbel_bool(bool truth) {
    symbel_value value = symbel_value_(SYMBEL_BOOL);
    value.as.boolean = truth;
    return value;
}

/* It may also stand for a `float`. */
static inline symbel_value symbel_int(int64_t integer) {
    symbel_value value = symbel_value_(SYMBEL_INT);
    value.as.integer = integer;
    return value;
}

static inline symbel_value symbel_float(double number) {
    symbel_value value = symbel_value_(SYMBEL_FLOAT);
    value.as.number = number;
    return value;
}

static inline symbel_value symbel_vector_(symbel_kind kind, float x, float y, float z, float w) {
    symbel_value value = symbel_value_(kind);
    symbel_vector vector = {x, y, z, w};
    value.as.vector = vector;
    return value;
}

static inline symbel_value symbel_vec2(float x, float y) {
    return symbel_vector_(SYMBEL_VEC2, x, y, 0, 0);
}

static inline symbel_value symbel_vec3(float x, float y, float z) {
    return symbel_vector_(SYMBEL_VEC3, x, y, z, 0);
}

static inline symbel_value symbel_vec4(float x, float y, float z, float w) {
    return symbel_vector_(SYMBEL_VEC4, x, y, z, w);
}

/* `size` bytes, which need no NUL after them. */
static inline symbel_value symbel_string_of(const char *text, size_t size) {
    symbel_value value = symbel_value_(SYMBEL_STRING);
    value.as.string.text = text;
    value.as.string.size = size;
    return value;
}

/* Null gives none. */
static inline symbel_value symbel_string(const char *text) {
    return text ? symbel_string_of(text, strlen(text)) : symbel_none();
}

/* Null gives none. */
static inline symbel_value symbel_word(const char *letters) {
    symbel_value value = symbel_string(letters);
    if (letters) value.kind = SYMBEL_WORD;
    return value;
}

/* A symbol of the host or of a script, by name. See also symbel_symbol_at. */
static inline symbel_value symbel_symbol(const char *set, const char *name) {
    symbel_value value = symbel_value_(SYMBEL_SYMBOL);
    value.as.symbol.set = set;
    value.as.symbol.name = name;
    return value;
}

static inline symbel_value symbel_list_(symbel_kind kind, const symbel_value *items, size_t count) {
    symbel_value value = symbel_value_(kind);
    value.as.list.items = items;
    value.as.list.count = count;
    return value;
}

static inline symbel_value symbel_array(const symbel_value *items, size_t count) {
    return symbel_list_(SYMBEL_ARRAY, items, count);
}

/* Keys and values take turns, and `count` counts both. */
static inline symbel_value symbel_map(const symbel_value *items, size_t count) {
    return symbel_list_(SYMBEL_MAP, items, count);
}

static inline symbel_value symbel_struct(const symbel_value *fields, size_t count) {
    return symbel_list_(SYMBEL_STRUCT, fields, count);
}

static inline symbel_value symbel_enum(uint32_t variant, const symbel_value *fields, size_t count) {
    symbel_value value = symbel_list_(SYMBEL_ENUM, fields, count);
    value.index = variant;
    return value;
}

/* One or more values as the two arguments `items, count`: symbel_struct(SYMBEL_VALUES(a, b)).
 * They last to the end of the block in C, but only to the end of the statement in C++. */
#ifdef __cplusplus
#include <initializer_list>
template <class... Values> char (&symbel_count_(Values...))[sizeof...(Values)];
#define SYMBEL_VALUES(...)                                                                         \
    std::initializer_list<symbel_value>{__VA_ARGS__}.begin(), sizeof(symbel_count_(__VA_ARGS__))
#else
#define SYMBEL_VALUES(...)                                                                         \
    (const symbel_value[]){__VA_ARGS__},                                                           \
        sizeof((const symbel_value[]){__VA_ARGS__}) / sizeof(symbel_value)
#endif

/* ---- Inside a host function ---- */

/* Each gives an argument, counted from 0. If there is none of that kind, it gives zero or "", and
 * the call fails with a message, whatever the function goes on to return. */

static inline const symbel_value *symbel_arg_(symbel_call *call, size_t index, symbel_kind first,
                                              symbel_kind last) {
    const symbel_value *value = call && index < call->count ? &call->args[index] : NULL;
    if (value && value->kind >= first && value->kind <= last) return value;
    symbel_refuse_arg_(call, index, first);
    return NULL;
}

/* Of any kind: for an optional, a symbol, or an object of a script. */
static inline symbel_value symbel_arg(symbel_call *call, size_t index) {
    const symbel_value *value = symbel_arg_(call, index, SYMBEL_NONE, SYMBEL_OBJECT);
    return value ? *value : symbel_none();
}

static inline bool symbel_bool_arg(symbel_call *call, size_t index) {
    const symbel_value *value = symbel_arg_(call, index, SYMBEL_BOOL, SYMBEL_BOOL);
    return value && value->as.boolean;
}

static inline int64_t symbel_int_arg(symbel_call *call, size_t index) {
    const symbel_value *value = symbel_arg_(call, index, SYMBEL_INT, SYMBEL_INT);
    return value ? value->as.integer : 0;
}

static inline double symbel_float_arg(symbel_call *call, size_t index) {
    const symbel_value *value = symbel_arg_(call, index, SYMBEL_FLOAT, SYMBEL_FLOAT);
    return value ? value->as.number : 0;
}

static inline symbel_vector symbel_vector_arg(symbel_call *call, size_t index) {
    const symbel_value *value = symbel_arg_(call, index, SYMBEL_VEC2, SYMBEL_VEC4);
    return value ? value->as.vector : symbel_vec4(0, 0, 0, 0).as.vector;
}

/* A string, or the letters of a word. */
static inline const char *symbel_string_arg(symbel_call *call, size_t index) {
    const symbel_value *value = symbel_arg_(call, index, SYMBEL_STRING, SYMBEL_WORD);
    return value ? value->as.string.text : "";
}

/* The parts of an array, a map, a struct or an enum. */
static inline symbel_list symbel_list_arg(symbel_call *call, size_t index) {
    const symbel_value *value = symbel_arg_(call, index, SYMBEL_ARRAY, SYMBEL_ENUM);
    return value ? value->as.list : symbel_array(NULL, 0).as.list;
}

/* Gives the function's result, which is copied at once. A task that does so has finished already. */
static inline symbel_status symbel_return(symbel_call *call, symbel_value result) {
    if (!call || result.kind == SYMBEL_NONE || result.kind != call->number_kind_) {
        return symbel_return_value(call, result);
    }
    memcpy(&call->number_, &result.as, sizeof call->number_);
    call->number_kind_ = SYMBEL_NONE;
    return SYMBEL_OK;
}

/* Returns a new object of one of the host's classes: see symbel_new_object. Null gives none. */
static inline symbel_status symbel_return_new(symbel_call *call, const char *class_name,
                                              void *pointer) {
    symbel_value object;
    if (!call || !pointer) return symbel_return(call, symbel_none());
    SYMBEL_TRY(symbel_new_object(call->vm, class_name, pointer, &object));
    symbel_status status = symbel_return(call, object);
    symbel_release(call->vm, &object);
    return status;
}

/* Makes the function fail, with a message as for printf: return symbel_fail(call, "no %s", name); */
#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
static inline symbel_status symbel_fail(symbel_call *call, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int size = format ? vsnprintf(NULL, 0, format, values) : -1;
    va_end(values);
    char *message = size < 0 ? NULL : (char *)malloc((size_t)size + 1);
    if (message) {
        va_start(values, format);
        vsnprintf(message, (size_t)size + 1, format, values);
        va_end(values);
    }
    symbel_status status = symbel_fail_with(call, message ? message : format);
    free(message);
    return status;
}

/* Calls `function`, and in C++ turns an exception into an error of the script. A function that is
 * given to symbel_add_function can use this too. */
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#include <exception>
static inline symbel_status symbel_guard(symbel_call *call, symbel_host_function function) {
    try {
        return function(call);
    } catch (const std::exception &exception) {
        return symbel_fail_with(call, exception.what());
    } catch (...) {
        return symbel_fail_with(call, "the host threw an exception");
    }
}
#else
static inline symbel_status symbel_guard(symbel_call *call, symbel_host_function function) {
    return function(call);
}
#endif

/* ---- Declaring, at the top level of any source file ---- */

#ifndef SYMBEL_NO_SETS

/* Offers a function to scripts. Its body follows, and has `symbel_call *call`. `name` is any
 * identifier that no other declaration has; symbel_add_function describes `signature`.
 *
 *     SYMBEL_HOST_FUNCTION(twice, "int twice(int n)", "Doubles a number.") {
 *         return symbel_return(call, symbel_int(2 * symbel_int_arg(call, 0)));
 *     }
 */
#define SYMBEL_HOST_FUNCTION(name, signature, doc)                                                 \
    static symbel_status symbel_body_##name(symbel_call *call);                                    \
    static symbel_status symbel_guarded_##name(symbel_call *call) {                                \
        return symbel_guard(call, symbel_body_##name);                                             \
    }                                                                                              \
    SYMBEL_HOST_(name, symbel_add_function(loader, signature, doc, symbel_guarded_##name, NULL));  \
    static symbel_status symbel_body_##name(__attribute__((unused)) symbel_call *call)

/* Declares a struct or an enum: SYMBEL_HOST_TYPE(Entity, "struct Entity { int id; }", ""); */
#define SYMBEL_HOST_TYPE(name, declaration, doc)                                                   \
    SYMBEL_HOST_(name, symbel_add_type(loader, declaration, doc))

/* Declares the class `Name`, whose objects are pointers of the host. `destroy` may be NULL. */
#define SYMBEL_HOST_CLASS(Name, destroy, doc)                                                      \
    SYMBEL_HOST_(Name, symbel_add_class(loader, #Name, doc, destroy))

/* Lets saves hold objects of the class `Name`: see symbel_add_saver. */
#define SYMBEL_HOST_SAVER(Name, save, restore)                                                     \
    SYMBEL_HOST_(Name##_saver_, symbel_add_saver(loader, #Name, save, restore))

/* Lets saves hold pending tasks of the kind `kind`: see symbel_add_resumer. */
#define SYMBEL_HOST_RESUMER(kind, resume)                                                          \
    SYMBEL_HOST_(kind##_resumer_, symbel_add_resumer(loader, #kind, resume))

/* Shows scripts a set of symbel_sets.h, with all its symbols, as `Name`. */
#define SYMBEL_HOST_SET(set, Name, doc)                                                            \
    SYMBEL_HOST_(Name,                                                                             \
                 symbel_add_whole_set_(loader, #Name, doc, SYMBEL_VIEW_(set), SYMBEL_COUNT(set)))

/* Shows scripts a member of the set's struct, which `make` turns into a value:
 *     SYMBEL_HOST_FIELD(spell, cost, symbel_int, "int Spell.cost = 1", "In mana."); */
#define SYMBEL_HOST_FIELD(set, member, make, signature, doc)                                       \
    SYMBEL_HOST_FUNCTION(set##_##member##_, signature, doc) {                                      \
        return symbel_return(call, make(((SYMBEL_TYPE(set) *)call->self)->member));                \
    }                                                                                              \
    struct symbel_takes_a_semicolon_

/* Shows scripts a member that is a symbel_host_function:
 *     SYMBEL_HOST_METHOD(spell, cast, "void Spell.cast(int power)", ""); */
#define SYMBEL_HOST_METHOD(set, member, signature, doc)                                            \
    SYMBEL_HOST_FUNCTION(set##_##member##_, signature, doc) {                                      \
        symbel_host_function method = ((SYMBEL_TYPE(set) *)call->self)->member;                    \
        return method ? method(call) : symbel_fail(call, "this symbol has no `%s`", #member);      \
    }                                                                                              \
    struct symbel_takes_a_semicolon_

typedef struct symbel_declaration_ {
    symbel_status (*add)(symbel_loader *loader);
} symbel_declaration_;
SYMBEL_SET(symbel_host, symbel_declaration_);

#define SYMBEL_HOST_(name, expression)                                                             \
    static symbel_status symbel_declare_##name(symbel_loader *loader) { return expression; }       \
    SYMBEL_DEFINE(symbel_host, name, "") = {symbel_declare_##name}

static inline symbel_status symbel_add_whole_set_(symbel_loader *loader, const char *name,
                                                  const char *doc, symbel_view_ view, size_t count) {
    symbel_status status = symbel_add_set(loader, name, doc);
    const symbel_record **records = (const symbel_record **)calloc(count + 1, sizeof *records);
    if (!records) abort(); /* as the library does when the system has no memory */
    symbel_sort_(view, records);
    for (size_t i = 0; i < count && status == SYMBEL_OK; i++) {
        status = symbel_add_symbol(loader, name, symbel_record_name(records[i]),
                                   symbel_record_doc(records[i]), records[i]->address);
    }
    free(records);
    return status;
}

/* Adds the declarations of the executable or shared library that calls this. A plugin calls it for
 * its own. */
static inline symbel_status symbel_gather(symbel_loader *loader) {
    SYMBEL_EACH(symbel_host, declaration) SYMBEL_TRY(declaration->add(loader));
    return SYMBEL_OK;
}

#endif /* SYMBEL_NO_SETS */

/* ---- Loading ---- */

/* Makes a loader with all that the SYMBEL_HOST_ macros declare. It reads the disk, optimises, and
 * runs native code. */
static inline symbel_status symbel_loader_new(symbel_loader **loader) {
    symbel_status status = symbel_loader_new_empty(loader);
#ifndef SYMBEL_NO_SETS
    if (status == SYMBEL_OK && (status = symbel_gather(*loader)) != SYMBEL_OK) {
        symbel_loader_free(*loader);
        *loader = NULL;
    }
#endif
    return status;
}

/* Loads a file with such a loader, and makes a VM for it. */
static inline symbel_status symbel_open(const char *path, void *state, symbel_vm **vm) {
    symbel_loader *loader = NULL;
    symbel_program *program = NULL;
    if (vm) *vm = NULL;
    symbel_status status = symbel_loader_new(&loader);
    if (status == SYMBEL_OK) status = symbel_load(loader, path, &program);
    if (status == SYMBEL_OK) status = symbel_vm_new(program, state, vm);
    symbel_program_free(program);
    symbel_loader_free(loader);
    return status;
}

#endif /* SYMBEL_INLINE_H */
