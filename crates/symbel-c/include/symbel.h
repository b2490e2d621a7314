/* Symbel for C11 and C++11: a fast, statically typed scripting language for games.
 *
 * These are the library's functions. symbel_inline.h, which this includes, has the macros that
 * declare host functions, and the functions that make and read values.
 *
 * Text is UTF-8. A null or wrong argument gives SYMBEL_MISUSE, and freeing null does nothing. No
 * callback may throw or `longjmp` out; the SYMBEL_HOST_ macros catch C++ exceptions themselves.
 *
 * Written by cbindgen: `SYMBEL_BLESS=1 cargo test -p symbel-c header`.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */

#ifndef SYMBEL_H
#define SYMBEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a function ended. After anything but `SYMBEL_OK`, `symbel_message` says more, what the function
// was to give is null or none, and the VM stays usable.
typedef enum symbel_status {
    // It worked.
    SYMBEL_OK,
    // A mistake of the script, its `fail`, or the failure of a host function.
    SYMBEL_ERROR,
    // The script called `exit`.
    SYMBEL_EXIT,
    // The script used up its fuel.
    SYMBEL_OUT_OF_FUEL,
    // The script reached the memory cap.
    SYMBEL_OUT_OF_MEMORY,
    // The script's calls nested too deeply.
    SYMBEL_TOO_DEEP,
    // The host interrupted the script.
    SYMBEL_INTERRUPTED,
    // A program cannot be read or compiled, or does not suit the host.
    SYMBEL_CANNOT_LOAD,
    // The state cannot be saved, or cannot be carried over from a save or to another program.
    SYMBEL_CANNOT_CARRY,
    // A mistake of the host: a null, a wrong type, an unknown name, or a call at the wrong time.
    SYMBEL_MISUSE,
    // A bug in Symbel.
    SYMBEL_PANIC,
} symbel_status;

// What a value is. An optional is `SYMBEL_NONE` or else its content.
typedef enum symbel_kind {
    // `none`, or the result of a function that has none. A zeroed value is this.
    SYMBEL_NONE,
    // In `as.boolean`.
    SYMBEL_BOOL,
    // In `as.integer`.
    SYMBEL_INT,
    // In `as.number`.
    SYMBEL_FLOAT,
    // In `as.vector`.
    SYMBEL_VEC2,
    // In `as.vector`.
    SYMBEL_VEC3,
    // In `as.vector`.
    SYMBEL_VEC4,
    // In `as.string`.
    SYMBEL_STRING,
    // Its letters are in `as.string`.
    SYMBEL_WORD,
    // Its elements are in `as.list`.
    SYMBEL_ARRAY,
    // `as.list` has a key, its value, the next key and so on.
    SYMBEL_MAP,
    // Its fields are in `as.list`, in the order of their declaration.
    SYMBEL_STRUCT,
    // `index` is its variant, from 0, whose fields are in `as.list`.
    SYMBEL_ENUM,
    // In `as.symbol`. `index` is its id in scripts.
    SYMBEL_SYMBOL,
    // In `as.object`: an object of a script or of the host, a job, a function value, or any other
    // value that stays in the VM.
    SYMBEL_OBJECT,
} symbel_kind;

// What runs a program. Its output is the same on each.
typedef enum symbel_engine {
    // Machine code, where that can be generated. The default.
    SYMBEL_NATIVE,
    // The interpreter alone.
    SYMBEL_INTERPRETER,
} symbel_engine;

// What the input has for a script.
typedef enum symbel_input {
    // The sink has a whole line, without its line end.
    SYMBEL_INPUT_LINE,
    // Nothing yet. The script asks again in the next tick.
    SYMBEL_INPUT_PENDING,
    // Nothing ever again.
    SYMBEL_INPUT_ENDED,
} symbel_input;

// A copy in memory of all that a script can change, for rollback.
typedef struct symbel_checkpoint symbel_checkpoint;

// A function of a script. It lasts as long as the VM that found it, works in every VM of the same
// program, and finds its place again after a reload.
typedef struct symbel_function symbel_function;

// Stops a VM's script from any thread. It may outlast the VM.
typedef struct symbel_interrupter symbel_interrupter;

// Holds the host's declarations and loads programs with them. Make one with `symbel_loader_new`.
typedef struct symbel_loader symbel_loader;

// A loaded program. Any number of VMs share it, on any threads.
typedef struct symbel_program symbel_program;

// Takes the answer of a callback, through `symbel_sink_add`.
typedef struct symbel_sink symbel_sink;

// A task of the host for which a job waits. Any thread may use it, also after its VM is freed.
typedef struct symbel_task symbel_task;

// The globals, heap and jobs of one instance of a program. One thread at a time may use it.
typedef struct symbel_vm symbel_vm;

// One error of a failure.
typedef struct symbel_error {
    enum symbel_status status;
    // What went wrong, without the place.
    const char *message;
    // The place, the message and the stack trace, for a person.
    const char *report;
    // Where a running script stopped; otherwise "", 0 and 0.
    const char *file;
    uint32_t line;
    uint32_t column;
    // For `SYMBEL_EXIT`, the argument of `exit`.
    int64_t exit_code;
    // The next error of the same tick, or null.
    const struct symbel_error *next;
} symbel_error;

// Bytes that the host owns until `symbel_buffer_free`. A NUL follows them.
typedef struct symbel_buffer {
    const char *data;
    size_t size;
} symbel_buffer;

// A vector. From a script, the lanes that it lacks are 0.
typedef struct symbel_vector {
    float x;
    float y;
    float z;
    float w;
} symbel_vector;

// UTF-8. From a script, a NUL follows it.
typedef struct symbel_characters {
    const char *text;
    size_t size;
} symbel_characters;

// Values in a row.
typedef struct symbel_list {
    const struct symbel_value *items;
    size_t count;
} symbel_list;

// The names of a symbol. From a script, they last as long as the VM.
typedef struct symbel_symbol_names {
    const char *set;
    // "" if it has none.
    const char *name;
} symbel_symbol_names;

// What the host sees of an object.
typedef struct symbel_object {
    // The name of its class. It lasts as long as the VM.
    const char *type_name;
    // The host's pointer, if the object is one of the host's; otherwise null.
    void *pointer;
} symbel_object;

// The content of a value: see `symbel_kind`.
typedef union symbel_content {
    bool boolean;
    int64_t integer;
    double number;
    struct symbel_vector vector;
    struct symbel_characters string;
    struct symbel_list list;
    struct symbel_symbol_names symbol;
    struct symbel_object object;
} symbel_content;

// A value on its way to or from a script. Make one with `symbel_int` and its kin.
//
// - One that the host makes only points to its parts, and is copied when it is passed.
// - An argument of a host function lasts until that returns. `symbel_keep` copies it for longer.
// - Any other belongs to the host until `symbel_release`, or until its VM is freed.
//
typedef struct symbel_value {
    enum symbel_kind kind;
    // The variant of an enum, or the id of a symbol.
    uint32_t index;
    union symbel_content as;
    // Private. 0 in a value that the host makes.
    uint64_t owner_;
} symbel_value;

// What a host function is given. It lasts until the function returns.
//
typedef struct symbel_call {
    struct symbel_vm *vm;
    // What `symbel_vm_new` was given.
    void *state;
    // What `symbel_add_function` was given.
    void *data;
    // In a method, the host's pointer to the object or the symbol.
    void *self;
    // In a method, what it is called on.
    struct symbel_value receiver;
    // The arguments, which have the types of the signature.
    const struct symbel_value *args;
    size_t count;
    const void *frame_;
    // The kind of the result while `symbel_return` may put it in the next member, and otherwise none.
    enum symbel_kind number_kind_;
    uint64_t number_;
} symbel_call;

// A function of the host. It ends with `symbel_return` or `symbel_fail`, or with `SYMBEL_OK` if it
// has no result. Returning the status of any other function that failed passes that failure on.
typedef enum symbel_status (*symbel_host_function)(struct symbel_call *call);

// Frees an object of the host. It runs inside the collector, so of this header it may call only
// `symbel_release` and the functions of tasks.
typedef void (*symbel_destructor)(void *pointer);

// Adds the bytes that stand for an object of the host to `sink`, or gives false to fail the save.
typedef bool (*symbel_saver)(void *state, void *pointer, struct symbel_sink *sink);

// Makes an object from bytes of a save, which may be anything and are not aligned. Null fails the
// restore.
typedef void *(*symbel_restorer)(void *state, const void *bytes, size_t size);

// Takes over a task that was pending in a save, with the bytes from there, which may be anything.
// False leaves the task to the library, and fails the restore.
typedef bool (*symbel_resumer)(void *state, const void *bytes, size_t size, struct symbel_task *task);

// Adds the content of the file at `path` to `sink`, or adds each name of a file in the folder at
// `path`. Tells whether there is such a thing. Paths are separated by `/`, and the current folder is "".
typedef bool (*symbel_reader)(void *data, const char *path, struct symbel_sink *sink);

// Where a VM listens for debuggers.
typedef struct symbel_debug_server {
    uint16_t port;
    // What a client must present. Those of the same user on this machine find it by themselves.
    char token[64];
} symbel_debug_server;

// One change of a job's state.
typedef struct symbel_transition {
    // The number of the job.
    int64_t job;
    // The statement that caused it, such as "next".
    const char *verb;
    // The state before, or null.
    const char *from;
    // The state after, or null.
    const char *to;
} symbel_transition;

// All that a script reaches without a host function. Any member may be null. The callbacks get the
// VM's `state`, and cannot enter the VM.
typedef struct symbel_environment {
    // Takes what `out` prints, in place of `stdout`. No NUL follows the text.
    void (*write)(void *state, const char *text, size_t size);
    // Hears that a job has changed its state.
    void (*transition)(void *state, const struct symbel_transition *change);
    // Serves `read_line`.
    enum symbel_input (*read_line)(void *state, struct symbel_sink *line);
    // Serves `read_file`. The path is the script's, unchecked.
    symbel_reader read_file;
    // Serves `clock`: seconds since some fixed moment.
    double (*clock)(void *state);
    // What `args()` gives. They are copied.
    const char *const *args;
    size_t arg_count;
} symbel_environment;

// What a script may spend. A member that is 0 has its default.
typedef struct symbel_limits {
    // The fuel of each call or tick. By default there is no limit, and a loop can run for ever.
    uint64_t call_fuel;
    // In place of that, the fuel of all calls from now on.
    uint64_t total_fuel;
    // The fuel of one job in one tick. A job that uses it up fails, and the others go on.
    uint64_t turn_fuel;
    // In bytes; 256 MiB by default. `SIZE_MAX` lifts the cap.
    size_t memory;
    // How deeply calls may nest; 100,000 by default.
    uint32_t depth;
} symbel_limits;

// What a VM has spent.
typedef struct symbel_usage {
    // The fuel spent under a limit.
    uint64_t fuel;
    // The bytes that count towards the cap, garbage included.
    size_t memory;
} symbel_usage;

// Keeps a save in place of the slot's last, and tells whether that worked.
typedef bool (*symbel_slot_writer)(void *state, const char *slot, const void *save, size_t size);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The report of this thread's latest failure, for a person; "" if there was none. It lasts until the
// next failure.
const char *symbel_message(void);

// The first error of this thread's latest failure, or null. It lasts until the next failure.
const struct symbel_error *symbel_errors(void);

// Frees the bytes of a buffer, and empties it.
void symbel_buffer_free(struct symbel_buffer *buffer);

// Copies `size` bytes to a sink.
enum symbel_status symbel_sink_add(struct symbel_sink *sink, const void *bytes, size_t size);

// What `symbel_return` does, for bindings that cannot use an inline function.
enum symbel_status symbel_return_value(struct symbel_call *call, struct symbel_value result);

// Makes a host function fail: the script gets an error with this message. See also `symbel_fail`.
enum symbel_status symbel_fail_with(struct symbel_call *call, const char *message);

// The host's pointer in an argument, which is an object of the class or a symbol of the set
// `type_name`. For `none` it is null; for anything else it is null, and the call fails.
void *symbel_pointer_arg(struct symbel_call *call, size_t index, const char *type_name);

// Private: fails a call whose argument was read as another kind.
void symbel_refuse_arg_(struct symbel_call *call, size_t index, enum symbel_kind wanted);

// Offers a function to scripts, as `SYMBEL_HOST_FUNCTION` does. It finds `data` in `call->data`.
// `signature` is in the language's syntax, and `doc` may be null.
//
// - `"int add(int a, int b)"` is a function.
// - `"task int ask(string question)"` is a task: see `symbel_return_later`.
// - `"void Sprite.move(vec2 by)"` is a method of one of the host's types or sets.
// - `"int Spell.cost = 1"` gives a field of the host's symbols, and its default for those of scripts.
//
// The type `object` is any class or interface of a script, and `symbol` any set of a script. A
// function that has one is declared by the script too, with `extern` and the type that it means.
enum symbel_status symbel_add_function(struct symbel_loader *loader,
                                       const char *signature,
                                       const char *doc,
                                       symbel_host_function function,
                                       void *data);

// Declares a struct or an enum, as `SYMBEL_HOST_TYPE` does: `"struct Entity { int id; }"`.
enum symbel_status symbel_add_type(struct symbel_loader *loader,
                                   const char *declaration,
                                   const char *doc);

// Declares a class whose objects are pointers of the host, as `SYMBEL_HOST_CLASS` does. `destroy`
// may be null.
enum symbel_status symbel_add_class(struct symbel_loader *loader,
                                    const char *name,
                                    const char *doc,
                                    symbel_destructor destroy);

// Declares a symbol set, to which scripts may add. `SYMBEL_HOST_SET` does this and adds its symbols.
enum symbel_status symbel_add_set(struct symbel_loader *loader,
                                  const char *name,
                                  const char *doc);

// Adds a symbol to a set of the host. `name` is "" for an unnamed one. The set's fields and methods
// find `address` in `call->self`.
enum symbel_status symbel_add_symbol(struct symbel_loader *loader,
                                     const char *set,
                                     const char *name,
                                     const char *doc,
                                     void *address);

// Lets saves hold objects of one of the host's classes, as `SYMBEL_HOST_SAVER` does. The callbacks
// get the VM's `state`, and cannot enter the VM.
enum symbel_status symbel_add_saver(struct symbel_loader *loader,
                                    const char *class_name,
                                    symbel_saver save,
                                    symbel_restorer restore);

// Lets saves hold the tasks that `symbel_return_later_as` gives this `kind`, as `SYMBEL_HOST_RESUMER`
// does.
enum symbel_status symbel_add_resumer(struct symbel_loader *loader,
                                      const char *kind,
                                      symbel_resumer resume);

// Ends a host function that is declared as a `task`. The job waits until the host passes `*task` to
// `symbel_task_finish` or `symbel_task_fail`, which it must do once.
enum symbel_status symbel_return_later(struct symbel_call *call, struct symbel_task **task);

// As `symbel_return_later`, and lets the job be saved while it waits. A restore gives a copy of the
// bytes to the resumer of `kind`.
enum symbel_status symbel_return_later_as(struct symbel_call *call,
                                          const char *kind,
                                          const void *bytes,
                                          size_t size,
                                          struct symbel_task **task);

// Frees a task, and lets its job go on with a copy of `result` in its next turn. A result of the
// wrong type fails the job.
enum symbel_status symbel_task_finish(struct symbel_task *task, struct symbel_value result);

// Frees a task, and fails its job with this message.
enum symbel_status symbel_task_fail(struct symbel_task *task, const char *message);

// Whether nothing waits for a task any more. It must be finished or failed all the same.
bool symbel_task_is_cancelled(const struct symbel_task *task);

// Makes a loader that has none of the declarations of the `SYMBEL_HOST_` macros.
enum symbel_status symbel_loader_new_empty(struct symbel_loader **loader);

// Frees a loader. Its programs go on working.
void symbel_loader_free(struct symbel_loader *loader);

// Chooses the engine of the programs that are loaded from now on.
enum symbel_status symbel_set_engine(struct symbel_loader *loader, enum symbel_engine engine);

// Turns the optimiser on, as it is at first, or off.
enum symbel_status symbel_set_optimise(struct symbel_loader *loader, bool optimise);

// Writes the host's declarations as scripts see them. Saved as `host.extern.sy` beside a program's
// entry file, they let `symbel check`, `symbel build` and editors work without the host.
enum symbel_status symbel_declarations(const struct symbel_loader *loader,
                                       struct symbel_buffer *text);

// Loads a `.sy`, `.dasm` or `.syb` file with all that it imports, and checks it against the host's
// declarations.
enum symbel_status symbel_load(const struct symbel_loader *loader,
                               const char *path,
                               struct symbel_program **program);

// Frees a program. Its VMs go on working.
void symbel_program_free(struct symbel_program *program);

// Copies a file into the loader, in place of any of that path. The loader then reads no disk.
enum symbel_status symbel_add_file(struct symbel_loader *loader,
                                   const char *path,
                                   const void *content,
                                   size_t size);

// Has the loader read files through the host, and not from disk. `list` serves `import folder.*;`
// and may be null. Reloads and the debugger use them too, so `data` must outlast the programs' VMs.
enum symbel_status symbel_set_sources(struct symbel_loader *loader,
                                      symbel_reader read,
                                      symbel_reader list,
                                      void *data);

// Makes a VM in which nothing has run yet. Its host functions and callbacks get `state`. It prints to
// `stdout`, has the default limits, and lets its script reach no file, clock or input.
enum symbel_status symbel_vm_new(const struct symbel_program *program,
                                 void *state,
                                 struct symbel_vm **vm);

// Frees a VM with all the values and functions that came from it, and destroys the host's objects in
// it. It fails only inside one of the VM's own callbacks.
enum symbel_status symbel_vm_free(struct symbel_vm *vm);

// Initialises the globals, and calls `main` if there is one. Whatever else needs the globals also
// initialises them, once.
enum symbel_status symbel_start(symbel_vm *vm);

// Advances time by `dt` seconds and runs each job that is due. A job that fails does not stop the
// others: `symbel_errors` lists them all, and the status is that of the last.
enum symbel_status symbel_tick(symbel_vm *vm, double dt);

// Counts the jobs that have not ended.
enum symbel_status symbel_job_count(symbel_vm *vm, size_t *count);

// Starts the random sequence over, as a script's `seed(n)` does.
enum symbel_status symbel_seed(symbel_vm *vm, int64_t n);

// Finds a function and checks its signature, which is written as for `symbel_add_function`:
// `"bool on_key(int key)"`. A method of an interface or a set, `"void Actor.update(float dt)"`,
// takes the object or the symbol as its first argument. A task has no result, and a call spawns it.
enum symbel_status symbel_find(symbel_vm *vm,
                               const char *signature,
                               const struct symbel_function **function);

// Calls a function of the script, from outside or from inside a host function. `SYMBEL_VALUES`
// gives `args` and `count`. `result` may be null.
enum symbel_status symbel_invoke(symbel_vm *vm,
                                 const struct symbel_function *function,
                                 const struct symbel_value *args,
                                 size_t count,
                                 struct symbel_value *result);

// Calls a closure or another function value, as `symbel_invoke` does.
enum symbel_status symbel_invoke_value(symbel_vm *vm,
                                       struct symbel_value function,
                                       const struct symbel_value *args,
                                       size_t count,
                                       struct symbel_value *result);

// Reads a global.
enum symbel_status symbel_global(symbel_vm *vm, const char *name, struct symbel_value *value);

// Writes a global variable.
enum symbel_status symbel_set_global(symbel_vm *vm, const char *name, struct symbel_value value);

// Lets debuggers attach at `address`: a port on loopback, or `host:port`. Port 0 is any free one.
// With `wait`, it blocks until one has. `server` may be null. It needs the feature `debugger`.
enum symbel_status symbel_debug(symbel_vm *vm,
                                const char *address,
                                bool wait,
                                struct symbel_debug_server *server);

// Stops listening for debuggers, and ends the session of one that is attached.
enum symbel_status symbel_debug_stop(symbel_vm *vm);

// Replaces the environment of a VM with a copy of this one.
enum symbel_status symbel_set_environment(symbel_vm *vm,
                                          const struct symbel_environment *environment);

// Replaces all the limits of a VM.
enum symbel_status symbel_set_limits(symbel_vm *vm, const struct symbel_limits *limits);

// Tells what a VM has spent.
enum symbel_status symbel_get_usage(symbel_vm *vm, struct symbel_usage *usage);

// Frees all that is unreachable now, and destroys the host's objects among it.
enum symbel_status symbel_collect(symbel_vm *vm);

// Does the collector's work ahead of time for at most about `seconds`, such as the rest of a frame.
enum symbel_status symbel_collect_for(symbel_vm *vm, double seconds);

// Makes the means to stop a VM's script. From now on the VM runs code that polls for it.
enum symbel_status symbel_interrupter_new(symbel_vm *vm, struct symbel_interrupter **interrupter);

// Ends the running call soon, or else the next one, with `SYMBEL_INTERRUPTED`. A signal handler may
// call this.
enum symbel_status symbel_interrupt(const struct symbel_interrupter *interrupter);

// Withdraws an interrupt that has not ended a call yet.
enum symbel_status symbel_interrupt_cancel(const struct symbel_interrupter *interrupter);

// Frees an interrupter.
void symbel_interrupter_free(struct symbel_interrupter *interrupter);

// Copies a value for the host to keep, such as an argument that is a closure. The objects in it stay
// alive until `symbel_release`.
enum symbel_status symbel_keep(symbel_vm *vm,
                               struct symbel_value value,
                               struct symbel_value *kept);

// Frees a value that belongs to the host, and makes it none. Numbers, vectors and symbols need none
// of this, and take no harm from it.
enum symbel_status symbel_release(symbel_vm *vm, struct symbel_value *value);

// Makes an object of one of the host's classes. The VM destroys `pointer` some time after nothing
// refers to the object, or at once if this fails. Only with no VM or no such class is it left alone.
enum symbel_status symbel_new_object(symbel_vm *vm,
                                     const char *class_name,
                                     void *pointer,
                                     struct symbel_value *object);

// Gives the host's pointer in an object of the class, or a symbol of the set, `type_name`.
enum symbel_status symbel_pointer(symbel_vm *vm,
                                  struct symbel_value value,
                                  const char *type_name,
                                  void **pointer);

// Reads a field of an object or a symbol.
enum symbel_status symbel_get(symbel_vm *vm,
                              struct symbel_value of,
                              const char *field,
                              struct symbel_value *value);

// Writes a field of an object.
enum symbel_status symbel_set(symbel_vm *vm,
                              struct symbel_value of,
                              const char *field,
                              struct symbel_value value);

// Gives an array of all the symbols of a set: the host's in name order, then those of scripts.
enum symbel_status symbel_symbols(symbel_vm *vm, const char *set, struct symbel_value *symbols);

// The host's symbol at `address` as a value; none if there is no such symbol, as at null.
struct symbel_value symbel_symbol_at(symbel_vm *vm, const void *address);

// Saves the variables, all that they reach, the jobs, the time and the random state, as bytes that are
// the same on every engine and platform.
enum symbel_status symbel_save(symbel_vm *vm,
                               struct symbel_buffer *save);

// Saves to a file, which a crash or a full disk leaves as it was.
enum symbel_status symbel_save_file(symbel_vm *vm, const char *path);

// Goes on from a save of this program or an earlier version. After a failure nothing has changed.
// After a success, the objects that the host has kept are refused, and are only good to release.
enum symbel_status symbel_restore(symbel_vm *vm, const void *save, size_t size);

// As `symbel_restore`, from a file.
enum symbel_status symbel_restore_file(symbel_vm *vm, const char *path);

// Goes on in an edited program. The values and functions that the host holds stay valid. After a
// failure nothing has changed.
enum symbel_status symbel_reload(symbel_vm *vm, const struct symbel_program *program);

// Loads the program again and reloads, if one of its files has changed. Call it in every frame. A
// broken edit fails once, and the old code runs on. `reloaded` may be null.
enum symbel_status symbel_reload_if_changed(symbel_vm *vm, bool *reloaded);

// Sets whether a restore or a reload leaves out what cannot be carried over. By default it fails.
enum symbel_status symbel_drop_losses(symbel_vm *vm, bool drops);

// What the last restore or reload left out or started over, a line for each; "" if nothing. It lasts
// until the next one.
const char *symbel_carry_notes(symbel_vm *vm);

// Grants the script `save(slot)` and `load(slot)`, with a file in `folder` for each slot.
enum symbel_status symbel_grant_save_folder(symbel_vm *vm, const char *folder);

// Grants the script `save(slot)` and `load(slot)` in the host's own storage. The callbacks get the
// VM's `state`, and the slot's name as the script gave it, unchecked.
enum symbel_status symbel_grant_slots(symbel_vm *vm, symbel_slot_writer write, symbel_reader read);

// Makes an empty checkpoint.
enum symbel_status symbel_checkpoint_new(struct symbel_checkpoint **checkpoint);

// Copies a VM into a checkpoint, whose memory it uses again.
enum symbel_status symbel_checkpoint_take(symbel_vm *vm, struct symbel_checkpoint *checkpoint);

// Takes a VM back, or forward, to one of its checkpoints. The host's own objects stay as they are.
enum symbel_status symbel_rollback(symbel_vm *vm, const struct symbel_checkpoint *checkpoint);

// Frees a checkpoint.
void symbel_checkpoint_free(struct symbel_checkpoint *checkpoint);

// Gives a number that is equal in VMs whose scripts are in the same state, on any engine and platform.
enum symbel_status symbel_state_hash(symbel_vm *vm,
                                     uint64_t *hash);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SYMBEL_H */

#include "symbel_inline.h"
