/* Symbol sets for C and C++: declare a thing anywhere, and the program has it.
 *
 * This header is all that a program needs: no Rust, library, linker script or call at start-up.
 * It takes C11 or C++11.
 *
 *     typedef struct Tool { int cost; const struct Tool *undo; } Tool;
 *     SYMBEL_SET(tool, Tool);                               // in a header
 *
 *     SYMBEL_DECLARE(tool, erase);                          // in any source file
 *     SYMBEL_DEFINE(tool, draw, "Draws a line.") = {2, SYMBEL_ADDRESS(tool, erase)};
 *
 *     SYMBEL_EACH(tool, t) printf("%u %s\n", SYMBEL_ID_OF(tool, t), SYMBEL_NAME(tool, t));
 *
 * The linker lays a set's values out as an array in one section, and their records (names, doc
 * comments, places) in another. A Rust set with `#[set(c = "tool")]` uses the same two sections.
 * Names that end in an underscore are private.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef SYMBEL_SETS_H
#define SYMBEL_SETS_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* ---- Defining ---- */

/* Declares the set `set`, whose symbols are `Type`s. Put it in a header. */
#define SYMBEL_SET(set, Type)                                                                      \
    typedef Type SYMBEL_TYPE(set);                                                                 \
    SYMBEL_BOUNDS_(set, v, SYMBEL_TYPE(set))                                                       \
    SYMBEL_BOUNDS_(set, r, symbel_record)                                                          \
    struct symbel_takes_a_semicolon_

/* The type of the set's symbols. */
#define SYMBEL_TYPE(set) SYMBEL_JOIN_(symbel_type_, set, , )

/* Declares a symbol that is defined later, in another file or in Rust. */
#define SYMBEL_DECLARE(set, name) SYMBEL_EXTERN_ SYMBEL_TYPE(set) SYMBEL_VARIABLE_(set, name)

/* Defines a symbol. Follow it with `= { ... };`. `doc` is a string literal. */
#define SYMBEL_DEFINE(set, name, doc) SYMBEL_DEFINE_RENAMED(set, name, "", doc)

/* The same for a symbol that had other names, given as a literal such as "old\nolder". */
#define SYMBEL_DEFINE_RENAMED(set, name, former_names, doc)                                        \
    SYMBEL_DECLARE(set, name);                                                                     \
    SYMBEL_RECORD_(set, SYMBEL_VARIABLE_(set, name), #name, former_names, doc, __COUNTER__);       \
    SYMBEL_PLACE_(set, v, SYMBEL_TYPE(set)) SYMBEL_TYPE(set) SYMBEL_VARIABLE_(set, name)

/* Defines a symbol with no name, from what would go between the braces. */
#define SYMBEL_UNNAMED(set, ...) SYMBEL_UNNAMED_(set, __COUNTER__, __VA_ARGS__)

/* A name for the function that goes in `field` of a symbol, for a set's own helper macros. */
#define SYMBEL_FUNCTION(set, name, field) SYMBEL_JOIN_(SYMBEL_VARIABLE_(set, name), __, field, )

/* ---- Addresses and ids. Ids run from 1 to the count, in link order; 0 is no symbol. ---- */

/* A constant, so it can go in another symbol. */
#define SYMBEL_ADDRESS(set, name) (&SYMBEL_VARIABLE_(set, name))
#define SYMBEL_ID(set, name) SYMBEL_ID_OF_UNCHECKED(set, SYMBEL_ADDRESS(set, name))

/* The set is an ordinary array, from FIRST up to END. */
#define SYMBEL_FIRST(set) SYMBEL_JOIN_(symbel_first_, v, _, set)()
#define SYMBEL_END(set) SYMBEL_JOIN_(symbel_end_, v, _, set)()
#define SYMBEL_COUNT(set) ((uint32_t)(SYMBEL_END(set) - SYMBEL_FIRST(set)))

/* The id of the symbol whose bytes include `address`, or 0. */
#define SYMBEL_ID_OF(set, address)                                                                 \
    symbel_id_of_(SYMBEL_FIRST(set), SYMBEL_END(set), sizeof(SYMBEL_TYPE(set)), address)
#define SYMBEL_ID_OF_UNCHECKED(set, address)                                                       \
    ((uint32_t)(((uintptr_t)(address) - (uintptr_t)SYMBEL_FIRST(set)) / sizeof(SYMBEL_TYPE(set)) + 1))

/* The symbol with this id, or NULL. */
#define SYMBEL_FROM_ID(set, id)                                                                    \
    ((SYMBEL_TYPE(set) *)symbel_from_id_(SYMBEL_FIRST(set), SYMBEL_COUNT(set),                     \
                                         sizeof(SYMBEL_TYPE(set)), id))
#define SYMBEL_FROM_ID_UNCHECKED(set, id) (SYMBEL_FIRST(set) + ((id) - 1))

#define SYMBEL_CONTAINS(set, address) (SYMBEL_ID_OF(set, address) != 0)
#define SYMBEL_HAS_ID(set, id) (SYMBEL_FROM_ID(set, id) != NULL)

/* Loop headers, in link order. They declare `symbol`, a pointer, or `id`, a uint32_t. */
#define SYMBEL_EACH(set, symbol)                                                                   \
    for (SYMBEL_TYPE(set) *symbol = SYMBEL_FIRST(set); symbol != SYMBEL_END(set); ++symbol)
#define SYMBEL_EACH_ID(set, id) for (uint32_t id = 1; id <= SYMBEL_COUNT(set); ++id)

/* ---- Names and keys ---- */

/* Of the symbol at `address`; NULL if there is none. An unnamed symbol's name is "". */
#define SYMBEL_NAME(set, address) symbel_record_name(SYMBEL_RECORD(set, address))
#define SYMBEL_DOC(set, address) symbel_record_doc(SYMBEL_RECORD(set, address))
#define SYMBEL_RECORD(set, address) symbel_record_of_(SYMBEL_VIEW_(set), address)

/* The key to save: the same in every build and in Rust. 0 unless a named symbol is at `address`. */
#define SYMBEL_KEY(set, address) symbel_key(SYMBEL_NAME(set, address))

/* The symbol that has or had this name or key. NULL if none does, or more than one. These search
 * the whole set, so keep the result. */
#define SYMBEL_FROM_NAME(set, name) ((SYMBEL_TYPE(set) *)symbel_from_name_(SYMBEL_VIEW_(set), name))
#define SYMBEL_FROM_KEY(set, key) ((SYMBEL_TYPE(set) *)symbel_find_(SYMBEL_VIEW_(set), key, NULL))

/* Fills `records`, an array of SYMBEL_COUNT(set) `const symbel_record *`, in name order: the same
 * however the program is linked, and the same as in Rust. */
#define SYMBEL_SORT(set, records) symbel_sort_(SYMBEL_VIEW_(set), records)

/* ---- Bit sets: zeroed arrays of SYMBEL_BIT_WORDS(set) uint64_t, indexed by id ---- */

#define SYMBEL_BIT_WORDS(set) (SYMBEL_COUNT(set) / 64 + 1)

static inline void symbel_bit_add(uint64_t *bits, uint32_t id) {
    bits[id / 64] |= (uint64_t)1 << id % 64;
}

static inline void symbel_bit_remove(uint64_t *bits, uint32_t id) {
    bits[id / 64] &= ~((uint64_t)1 << id % 64);
}

static inline int symbel_bit_has(const uint64_t *bits, uint32_t id) {
    return (int)(bits[id / 64] >> id % 64 & 1);
}

/* ---- Records. The layout is that of `Record` in the Rust crate. ---- */

typedef struct symbel_record {
    void *address;     /* of the value; NULL in the record that marks a Rust set */
    const char *text_; /* name, former names, module, file and doc, with a NUL after each */
    uint32_t text_length_, stride_, line, column_, fingerprint_;
} symbel_record;

static inline const char *symbel_text_(const symbel_record *record, int part) {
    const char *text = record ? record->text_ : NULL;
    while (text && part-- > 0) text += strlen(text) + 1;
    return text;
}

static inline const char *symbel_record_name(const symbel_record *r) { return symbel_text_(r, 0); }
static inline const char *symbel_record_file(const symbel_record *r) { return symbel_text_(r, 3); }
static inline const char *symbel_record_doc(const symbel_record *r) { return symbel_text_(r, 4); }

/* 64-bit FNV-1a. */
static inline uint64_t symbel_hash_(const char *text, size_t length) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

/* The key of a symbol called `name`. */
static inline uint64_t symbel_key(const char *name) {
    return name && *name ? symbel_hash_(name, strlen(name)) : 0;
}

/* ---- Private: compilers and object formats ---- */

#define SYMBEL_JOIN_(a, b, c, d) SYMBEL_PASTE_(a, b, c, d)
#define SYMBEL_PASTE_(a, b, c, d) a##b##c##d
#define SYMBEL_STRING_(text) #text
#define SYMBEL_VARIABLE_(set, name) SYMBEL_JOIN_(symbel_, set, __, name)

#if defined(__cplusplus)
#define SYMBEL_LINKAGE_ extern "C"
#define SYMBEL_ALIGNMENT_(Type) alignof(Type)
#else
#define SYMBEL_LINKAGE_ extern
#define SYMBEL_ALIGNMENT_(Type) _Alignof(Type)
#endif

#if defined(_WIN32)
#define SYMBEL_EXTERN_ SYMBEL_LINKAGE_
#else
/* Hidden, so that a shared library keeps to its own symbols. */
#define SYMBEL_EXTERN_ SYMBEL_LINKAGE_ __attribute__((visibility("hidden")))
#endif

#if defined(__ELF__) && defined(__has_attribute)
#if __has_attribute(retain)
#define SYMBEL_KEEP_ used, retain
#endif
#endif
#ifndef SYMBEL_KEEP_
#define SYMBEL_KEEP_ used
#endif

#if defined(_WIN32) && !defined(__clang__)
#error "on Windows, symbel_sets.h needs clang or clang-cl, to pack a set's array exactly"
#elif !defined(__GNUC__) && !defined(__clang__)
#error "symbel_sets.h needs GCC or Clang"
#endif

/* The alignment is spelt out, or compilers raise that of large variables and leave gaps. */
#define SYMBEL_IN_(name, Type)                                                                     \
    __attribute__((SYMBEL_KEEP_, section(name), aligned(SYMBEL_ALIGNMENT_(Type))))
#define SYMBEL_INLINE_ __attribute__((unused)) static inline
#define SYMBEL_PLACE_(set, kind, Type) SYMBEL_IN_(SYMBEL_SECTION_(set, kind), Type)

#if defined(__ELF__)

/* Weak, since an empty set has no section: both bounds are then null. */
#define SYMBEL_SECTION_(set, kind) "symbel_" #kind "_" SYMBEL_STRING_(set)
#define SYMBEL_MARKER_(set, kind, Type, name, which)                                               \
    SYMBEL_EXTERN_ char name[] __attribute__((weak));
#define SYMBEL_START_(set, kind) SYMBEL_JOIN_(__start_symbel_, kind, _, set)
#define SYMBEL_STOP_(set, kind) SYMBEL_JOIN_(__stop_symbel_, kind, _, set)

#elif defined(__APPLE__)

#define SYMBEL_SECTION_(set, kind) "__DATA," #kind "_" SYMBEL_STRING_(set) ",regular,no_dead_strip"
#define SYMBEL_MARKER_(set, kind, Type, name, which)                                               \
    extern char name[] __asm__("section$" #which "$__DATA$" #kind "_" SYMBEL_STRING_(set));

#elif defined(_WIN32)

/* The linker sorts by what follows the `$`. The markers are empty, so each file has its own. */
#define SYMBEL_PART_(set, kind, part) ".data$symbel_" #kind "_" SYMBEL_STRING_(set) "$" part
#define SYMBEL_PART_start_ "a"
#define SYMBEL_PART_end_ "c"
#define SYMBEL_SECTION_(set, kind) SYMBEL_PART_(set, kind, "b")
#define SYMBEL_MARKER_(set, kind, Type, name, which)                                               \
    __extension__ SYMBEL_IN_(SYMBEL_PART_(set, kind, SYMBEL_PART_##which##_), Type)                \
    static char name[0] = {};

#else
#error "symbel_sets.h needs an ELF, Mach-O or PE target"
#endif

#ifndef SYMBEL_START_
#define SYMBEL_START_(set, kind) SYMBEL_JOIN_(symbel_start_, kind, _, set)
#define SYMBEL_STOP_(set, kind) SYMBEL_JOIN_(symbel_stop_, kind, _, set)
#endif

/* Hides where an address came from. The optimiser takes the markers for objects of their own, and
 * would assume that they differ and that a write through one changes no named symbol. */
static inline uintptr_t symbel_opaque_(const void *address) {
    uintptr_t number = (uintptr_t)address;
    __asm__("" : "+r"(number));
    return number;
}

#define SYMBEL_BOUNDS_(set, kind, Type)                                                            \
    SYMBEL_MARKER_(set, kind, Type, SYMBEL_START_(set, kind), start)                               \
    SYMBEL_MARKER_(set, kind, Type, SYMBEL_STOP_(set, kind), end)                                  \
    SYMBEL_INLINE_ Type *SYMBEL_JOIN_(symbel_first_, kind, _, set)(void) {                         \
        return (Type *)symbel_opaque_(SYMBEL_START_(set, kind));                                   \
    }                                                                                              \
    SYMBEL_INLINE_ Type *SYMBEL_JOIN_(symbel_end_, kind, _, set)(void) {                           \
        return (Type *)symbel_opaque_(SYMBEL_STOP_(set, kind));                                    \
    }

#define SYMBEL_RECORD_(set, variable, name, former_names, doc, number)                             \
    SYMBEL_TEXT_RECORD_(set, variable, name "\0" former_names "\0\0" __FILE__ "\0" doc, number)
#define SYMBEL_TEXT_RECORD_(set, variable, text, number)                                           \
    SYMBEL_PLACE_(set, r, symbel_record)                                                           \
    static symbel_record SYMBEL_JOIN_(symbel_record_, number, , ) = {                              \
        (void *)&variable, text, sizeof(text), sizeof(SYMBEL_TYPE(set)), __LINE__, 0, number}

#define SYMBEL_UNNAMED_(set, number, ...)                                                          \
    SYMBEL_PLACE_(set, v, SYMBEL_TYPE(set))                                                        \
    static SYMBEL_TYPE(set) SYMBEL_JOIN_(symbel_unnamed_, number, , ) = {__VA_ARGS__};             \
    SYMBEL_RECORD_(set, SYMBEL_JOIN_(symbel_unnamed_, number, , ), "", "", "", number)

/* ---- Private: searching ---- */

typedef struct symbel_view_ {
    const symbel_record *records;
    size_t length;
    const void *first_value;
} symbel_view_;

#define SYMBEL_VIEW_(set)                                                                          \
    symbel_view_of_(SYMBEL_JOIN_(symbel_first_, r, _, set)(),                                      \
                    SYMBEL_JOIN_(symbel_end_, r, _, set)(), SYMBEL_FIRST(set))

static inline symbel_view_ symbel_view_of_(const symbel_record *first, const symbel_record *end,
                                           const void *first_value) {
    symbel_view_ view = {first, (size_t)(end - first), first_value};
    return view;
}

static inline uint32_t symbel_id_of_(const void *first, const void *end, size_t stride,
                                     const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)first;
    return offset < (uintptr_t)end - (uintptr_t)first ? (uint32_t)(offset / stride + 1) : 0;
}

static inline void *symbel_from_id_(void *first, uint32_t count, size_t stride, uint64_t id) {
    return id - 1 < count ? (char *)first + (id - 1) * stride : NULL;
}

/* Records are in nearly the order of values, so the search spreads out from the likely place. */
static inline const symbel_record *symbel_record_of_(symbel_view_ view, const void *address) {
    if (!address || view.length == 0) return NULL;
    size_t guess = ((uintptr_t)address - (uintptr_t)view.first_value) / view.records->stride_;
    for (size_t step = 0; guess < view.length && step < view.length; step++) {
        if (guess + step < view.length && view.records[guess + step].address == address) {
            return &view.records[guess + step];
        }
        if (step <= guess && view.records[guess - step].address == address) {
            return &view.records[guess - step];
        }
    }
    return NULL;
}

/* Whether one of the lines of `names` is `name`, or has the key if `name` is NULL. */
static inline int symbel_lists_(const char *names, uint64_t key, const char *name) {
    while (*names) {
        size_t length = strcspn(names, "\n");
        if (name ? strncmp(names, name, length) == 0 && name[length] == '\0'
                 : symbel_hash_(names, length) == key) {
            return 1;
        }
        names += length + (names[length] == '\n');
    }
    return 0;
}

static inline void *symbel_find_(symbel_view_ view, uint64_t key, const char *name) {
    void *found = NULL;
    for (size_t i = 0; i < view.length; i++) {
        const symbel_record *record = &view.records[i];
        if (symbel_lists_(symbel_text_(record, 0), key, name) ||
            symbel_lists_(symbel_text_(record, 1), key, name)) {
            if (found) return NULL;
            found = record->address;
        }
    }
    return found;
}

static inline void *symbel_from_name_(symbel_view_ view, const char *name) {
    return name ? symbel_find_(view, 0, name) : NULL;
}

/* A symbol written in C has no module, and its file stands in. */
static inline const char *symbel_module_(const symbel_record *record) {
    return *symbel_text_(record, 2) ? symbel_text_(record, 2) : symbel_record_file(record);
}

static inline int symbel_compare_(const void *left, const void *right) {
    const symbel_record *a = *(const symbel_record *const *)left;
    const symbel_record *b = *(const symbel_record *const *)right;
    int order = (*a->text_ == '\0') - (*b->text_ == '\0');
    if (!order) order = strcmp(a->text_, b->text_);
    if (!order) order = strcmp(symbel_module_(a), symbel_module_(b));
    if (!order) order = strcmp(symbel_record_file(a), symbel_record_file(b));
    if (!order) order = (a->line > b->line) - (a->line < b->line);
    if (!order) order = (a->column_ > b->column_) - (a->column_ < b->column_);
    if (!order) order = (a->fingerprint_ > b->fingerprint_) - (a->fingerprint_ < b->fingerprint_);
    return order;
}

static inline void symbel_sort_(symbel_view_ view, const symbel_record **records) {
    size_t count = 0;
    for (size_t i = 0; i < view.length; i++) {
        if (view.records[i].address) records[count++] = &view.records[i];
    }
    if (count > 1) qsort((void *)records, count, sizeof *records, symbel_compare_);
}

#endif /* SYMBEL_SETS_H */
