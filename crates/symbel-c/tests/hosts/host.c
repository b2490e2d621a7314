/* A host in C that uses the whole interface. Its arguments are the engine and an empty folder. */
#include "game.h"

#include <pthread.h>

static symbel_status hiss(symbel_call *call) { return symbel_return(call, symbel_string("hiss")); }
SYMBEL_DEFINE(spell, Douse, "") = {.cast = hiss, .cost = 1};

static symbel_engine engine;
static Game game;
static const char *scratch;
symbel_vm *vm;

static symbel_loader *new_loader(void) {
    symbel_loader *loader;
    OK(symbel_loader_new(&loader));
    OK(symbel_set_engine(loader, engine));
    return loader;
}

static const symbel_function *find(const char *signature) {
    const symbel_function *function;
    OK(symbel_find(vm, signature, &function));
    return function;
}

static symbel_status run(const char *signature) {
    return symbel_invoke(vm, find(signature), NULL, 0, NULL);
}

static symbel_status run_with(const char *signature, int64_t n) {
    return symbel_invoke(vm, find(signature), SYMBEL_VALUES(symbel_int(n)), NULL);
}

static void values(void) {
    symbel_value v = symbel_int(3), kept;
    OK(symbel_invoke(vm, find("float half(float x)"), &v, 1, &v));
    CHECK(v.kind == SYMBEL_FLOAT && v.as.number == 1.5);

    OK(symbel_invoke(vm, find("string[] parts(string line)"), SYMBEL_VALUES(symbel_string("é b")), &v));
    CHECK(v.kind == SYMBEL_ARRAY && v.as.list.count == 2);
    symbel_value part = v.as.list.items[0], twin = v;
    OK(symbel_keep(vm, part, &kept));
    FAILS(SYMBEL_MISUSE, symbel_release(vm, &part));
    OK(symbel_release(vm, &v));
    OK(symbel_release(vm, &v));
    FAILS(SYMBEL_MISUSE, symbel_release(vm, &twin));
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, find("string[] parts(string line)"), &part, 1, NULL));
    CHECK(strcmp(kept.as.string.text, "é") == 0 && kept.as.string.size == 2);

    const symbel_function *restock = find("Item restock(Item item)");
    symbel_value fields[] = {kept, symbel_int(1), symbel_int(9)};
    OK(symbel_invoke(vm, restock, SYMBEL_VALUES(symbel_struct(fields, 3)), &v));
    CHECK(v.kind == SYMBEL_STRUCT && v.as.list.items[1].as.integer == 2);
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, restock, SYMBEL_VALUES(symbel_struct(fields, 2)), &v));
    CHECK(v.kind == SYMBEL_NONE); /* The earlier result and `kept` are left for the VM to free. */
    fields[2] = symbel_float(1);
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, restock, SYMBEL_VALUES(symbel_struct(fields, 3)), NULL));

    const symbel_function *same = find("Shape same(Shape shape)");
    symbel_value loop[2] = {symbel_enum(2, &loop[1], 1), symbel_array(&loop[0], 1)};
    CHECK(symbel_invoke(vm, same, loop, 1, NULL) == SYMBEL_MISUSE);
    FAILS(SYMBEL_MISUSE, symbel_keep(vm, loop[0], &v));
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, same, SYMBEL_VALUES(symbel_enum(3, NULL, 0)), NULL));

    const symbel_function *total = find("int total(map<string, int> counts)");
    symbel_value entries[] = {symbel_string("a"), symbel_int(1), symbel_string("b"), symbel_int(2)};
    OK(symbel_invoke(vm, total, SYMBEL_VALUES(symbel_map(entries, 4)), &v));
    CHECK(v.as.integer == 3);
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, total, SYMBEL_VALUES(symbel_map(entries, 3)), NULL));
    entries[0] = symbel_string("\xff");
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, total, SYMBEL_VALUES(symbel_map(entries, 4)), NULL));
}

static void objects(void) {
    symbel_value goblin, v, sprite;
    OK(symbel_set_global(vm, "potion", symbel_int(12)));
    OK(symbel_invoke(vm, find("object hatch()"), NULL, 0, &goblin));
    OK(run("litter()"));
    CHECK(live_sprites == 2);
    OK(symbel_collect(vm));
    CHECK(live_sprites == 0 && strcmp(goblin.as.object.type_name, "Goblin") == 0);

    OK(symbel_get(vm, goblin, "hp", &v));
    CHECK(v.as.integer == 12);
    OK(symbel_invoke(vm, find("string Actor.speak(int times)"), SYMBEL_VALUES(goblin, symbel_int(2)), &v));
    CHECK(strcmp(v.as.string.text, "haha") == 0);
    OK(symbel_release(vm, &v));
    OK(symbel_invoke_value(vm, game.handler, SYMBEL_VALUES(symbel_string("ab")), NULL));
    OK(symbel_invoke_value(vm, game.handler, SYMBEL_VALUES(symbel_string("cde")), &v));
    CHECK(v.as.integer == 5);

    void *pointer, *made = new_sprite(0, 0);
    OK(symbel_new_object(vm, "Sprite", made, &sprite));
    OK(symbel_set_global(vm, "held", sprite));
    OK(symbel_release(vm, &sprite));
    OK(symbel_collect(vm));
    OK(symbel_global(vm, "held", &sprite));
    OK(symbel_pointer(vm, sprite, "Sprite", &pointer));
    CHECK(pointer == made && live_sprites == 1);

    FAILS(SYMBEL_MISUSE, symbel_pointer(vm, goblin, "Sprite", &pointer));
    FAILS(SYMBEL_MISUSE, symbel_set_global(vm, "held", goblin));
    FAILS(SYMBEL_MISUSE, symbel_set_global(vm, "limit", symbel_int(1)));
    FAILS(SYMBEL_MISUSE, symbel_global(vm, "lotion", &v));
    FAILS(SYMBEL_MISUSE, symbel_get(vm, goblin, "mp", &v));
    FAILS(SYMBEL_MISUSE, symbel_set(vm, goblin, "hp", symbel_none()));
    FAILS(SYMBEL_MISUSE, symbel_invoke_value(vm, goblin, NULL, 0, NULL));
    FAILS(SYMBEL_MISUSE, symbel_invoke_value(vm, symbel_int(1), NULL, 0, NULL));
    FAILS(SYMBEL_MISUSE, symbel_new_object(vm, "Spirit", &game, &v));
    OK(symbel_release(vm, &goblin));
}

static void sets(void) {
    symbel_value spells, cost, said;
    OK(symbel_symbols(vm, "Spell", &spells));
    for (size_t i = 0; i < spells.as.list.count; i++) {
        symbel_value spell = spells.as.list.items[i];
        OK(symbel_get(vm, spell, "cost", &cost));
        OK(symbel_invoke(vm, find("string Spell.cast(int power)"), SYMBEL_VALUES(spell, cost), &said));
        printf("%u %s: %s\n", spell.index, spell.as.symbol.name, said.as.string.text);
        OK(symbel_release(vm, &said));
    }
    OK(symbel_release(vm, &spells));
    CHECK(game.mana == -30);

    void *pointer;
    OK(symbel_pointer(vm, symbel_symbol("Spell", "Fire"), "Spell", &pointer));
    CHECK(pointer == SYMBEL_ADDRESS(spell, Fire));
    FAILS(SYMBEL_MISUSE, symbel_pointer(vm, symbel_symbol("Spell", "Blink"), "Spell", &pointer));
    const symbel_function *spring = find("int Trap.spring()");
    OK(symbel_invoke(vm, spring, SYMBEL_VALUES(symbel_symbol("Trap", "Pit")), &cost));
    CHECK(cost.as.integer == 8);
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, spring, SYMBEL_VALUES(symbel_symbol("Spell", "Fire")), NULL));
}

static void errors(void) {
    symbel_value depth;
    OK(symbel_invoke(vm, find("int descend(int n)"), SYMBEL_VALUES(symbel_int(100)), &depth));
    CHECK(depth.as.integer == 100);
    CHECK(run_with("int descend(int n)", 100000) == SYMBEL_TOO_DEEP);
    CHECK(run_with("int through(int n)", -1) == SYMBEL_EXIT && symbel_errors()->exit_code == 7);
    FAILS(SYMBEL_ERROR, run_with("int through(int n)", -2));
    const symbel_error *error = symbel_errors();
    CHECK(strcmp(error->file, "game.sy") == 0 && error->line > 0 && !error->next);
    for (int which = 0; which <= 10; which++) {
        CHECK(run_with("int err(int which)", which) == SYMBEL_ERROR);
        printf("! %s\n", symbel_errors()->message);
    }

    const symbel_function *function;
    FAILS(SYMBEL_MISUSE, symbel_find(vm, "int half(int x)", &function));
    FAILS(SYMBEL_MISUSE, symbel_find(vm, "third()", &function));
    FAILS(SYMBEL_MISUSE, symbel_find(vm, "Goblin hatch()", &function));
    FAILS(SYMBEL_MISUSE, symbel_find(vm, "half", &function));
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, function, NULL, 0, NULL));
    function = find("float half(float x)");
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, function, NULL, 0, NULL));
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, function, NULL, 1, NULL));
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, function, SYMBEL_VALUES(symbel_value_((symbel_kind)99)), NULL));
    FAILS(SYMBEL_MISUSE, symbel_invoke(NULL, function, NULL, 0, NULL));
    FAILS(SYMBEL_MISUSE, symbel_find(vm, NULL, &function));
    FAILS(SYMBEL_MISUSE, symbel_find(vm, "main()", NULL));
    FAILS(SYMBEL_MISUSE, symbel_return(NULL, symbel_none()));
    OK(symbel_vm_free(NULL));
}

static void *answer(void *task) {
    OK(symbel_task_finish(task, symbel_string("from a thread")));
    return NULL;
}

static void tasks(void) {
    for (int question = 0; question <= 3; question++) OK(run_with("task interview(int question)", question));
    OK(run("ponder()"));
    OK(symbel_tick(vm, 1));
    CHECK(game.asked == 4 && !symbel_task_is_cancelled(game.questions[3]));

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, answer, game.questions[0]) == 0 && pthread_join(thread, NULL) == 0);
    OK(symbel_task_fail(game.questions[1], "no answer"));
    OK(symbel_task_finish(game.questions[2], symbel_int(1)));
    OK(run("give_up()"));
    CHECK(symbel_task_is_cancelled(game.questions[3]));
    OK(symbel_task_finish(game.questions[3], symbel_string("too late")));

    CHECK(symbel_tick(vm, 1) == SYMBEL_ERROR);
    for (const symbel_error *error = symbel_errors(); error; error = error->next) {
        printf("! a job: %s\n", error->message);
    }
    size_t jobs = 1;
    OK(symbel_job_count(vm, &jobs));
    CHECK(jobs == 0);
}

static void quote(void *state, const char *text, size_t size) {
    CHECK(state == &game && symbel_global(vm, "potion", NULL) == SYMBEL_MISUSE);
    fwrite(text, 1, size, stdout);
}

static void hear(void *state, const symbel_transition *change) {
    (void)state;
    printf("%s from %s to %s\n", change->verb, change->from, change->to ? change->to : "nowhere");
}

static symbel_input type_line(void *state, symbel_sink *line) {
    (void)state;
    OK(symbel_sink_add(line, "look", 4));
    return SYMBEL_INPUT_LINE;
}

static bool echo_path(void *state, const char *path, symbel_sink *sink) {
    (void)state;
    return symbel_sink_add(sink, path, strlen(path)) == SYMBEL_OK;
}

static double noon(void *state) { return state ? 12 : 0; }

static void environment(void) {
    OK(run("provoke()"));
    symbel_environment granted = {quote, hear, type_line, echo_path, noon, (const char *[]){"-v"}, 1};
    OK(symbel_set_environment(vm, &granted));
    for (int i = 0; i < 3; i++) OK(symbel_tick(vm, 1));
    OK(symbel_set_environment(vm, &(symbel_environment){0}));
}

static void *interrupt(void *interrupter) {
    OK(symbel_interrupt(interrupter));
    return NULL;
}

static void limits(void) {
    OK(symbel_set_limits(vm, &(symbel_limits){.call_fuel = 1000}));
    CHECK(run("spin()") == SYMBEL_OUT_OF_FUEL);
    OK(symbel_set_limits(vm, &(symbel_limits){.turn_fuel = 1000, .memory = 4 << 20, .depth = 50}));
    OK(run("task hog()"));
    CHECK(symbel_tick(vm, 1) == SYMBEL_OUT_OF_FUEL);
    CHECK(run("hoard()") == SYMBEL_OUT_OF_MEMORY);
    CHECK(run_with("int sink(int n)", 0) == SYMBEL_TOO_DEEP);
    FAILS(SYMBEL_MISUSE, symbel_set_limits(vm, &(symbel_limits){.call_fuel = 1, .total_fuel = 1}));

    symbel_usage usage;
    OK(symbel_collect_for(vm, 0.001));
    OK(symbel_get_usage(vm, &usage));
    CHECK(usage.fuel > 2000 && usage.memory > 0 && usage.memory <= 4 << 20);

    symbel_interrupter *interrupter;
    pthread_t thread;
    OK(symbel_set_limits(vm, &(symbel_limits){0}));
    OK(symbel_interrupter_new(vm, &interrupter));
    CHECK(pthread_create(&thread, NULL, interrupt, interrupter) == 0);
    CHECK(run("spin()") == SYMBEL_INTERRUPTED && pthread_join(thread, NULL) == 0);
    OK(symbel_interrupt(interrupter));
    OK(symbel_interrupt_cancel(interrupter));
    OK(run_with("int descend(int n)", 3));
    symbel_interrupter_free(interrupter);
}

static bool read_archive(void *data, const char *path, symbel_sink *sink) {
    const char *text = strcmp(path, "parts/a.sy") == 0 ? data : NULL;
    return text && symbel_sink_add(sink, text, strlen(text)) == SYMBEL_OK;
}

static bool list_archive(void *data, const char *folder, symbel_sink *sink) {
    (void)data;
    return strcmp(folder, "parts") == 0 && symbel_sink_add(sink, "a.sy", 4) == SYMBEL_OK;
}

static symbel_status give_data(symbel_call *call) { return symbel_return(call, symbel_string(call->data)); }

static symbel_status load_text(symbel_loader *loader, const char *text, symbel_program **program) {
    OK(symbel_add_file(loader, "main.sy", text, strlen(text)));
    return symbel_load(loader, "main.sy", program);
}

static void loading(void) {
    symbel_loader *loader = new_loader();
    symbel_program *program;
    symbel_vm *other;
    symbel_buffer text;
    OK(symbel_declarations(loader, &text));
    fputs(text.data, stdout);
    symbel_buffer_free(&text);
    symbel_buffer_free(&text);

    OK(symbel_set_optimise(loader, false));
    OK(symbel_set_sources(loader, read_archive, list_archive, "int part() { return 8; }"));
    OK(symbel_add_function(loader, "string title()", NULL, give_data, "Archive"));
    OK(load_text(loader, "import parts.*; main() { out title(), part(), end; clock(); }", &program));
    OK(symbel_vm_new(program, NULL, &other));
    symbel_program_free(program);
    FAILS(SYMBEL_ERROR, symbel_start(other));
    FAILS(SYMBEL_MISUSE, symbel_invoke_value(other, game.handler, NULL, 0, NULL));
    OK(symbel_vm_free(other));

    FAILS(SYMBEL_CANNOT_LOAD, load_text(loader, "main() { add(1, \"2\"); }", &program));
    FAILS(SYMBEL_CANNOT_LOAD, load_text(loader, "extern heal(int hp); main() { heal(1); }", &program));
    CHECK(!program && symbel_open("missing.sy", NULL, &other) == SYMBEL_CANNOT_LOAD && !other);
    FAILS(SYMBEL_MISUSE, symbel_add_function(loader, "int add(int a)", NULL, give_data, NULL));
    FAILS(SYMBEL_MISUSE, symbel_add_function(loader, "int f(int)", NULL, give_data, NULL));
    FAILS(SYMBEL_MISUSE, symbel_add_function(loader, "f()", NULL, NULL, NULL));
    FAILS(SYMBEL_MISUSE, symbel_add_type(loader, "class C { }", NULL));
    FAILS(SYMBEL_MISUSE, symbel_add_class(loader, "not a name", NULL, NULL));
    FAILS(SYMBEL_MISUSE, symbel_set_engine(loader, (symbel_engine)9));
    OK(symbel_add_function(loader, "f(Itme item)", NULL, give_data, NULL));
    FAILS(SYMBEL_MISUSE, load_text(loader, "", &program));
    symbel_loader_free(loader);
}

static int64_t global(const char *name) {
    symbel_value value;
    OK(symbel_global(vm, name, &value));
    return value.as.integer;
}

static char slot_bytes[4096];
static size_t slot_size;

static bool write_slot(void *state, const char *slot, const void *bytes, size_t size) {
    CHECK(state == &game && strcmp(slot, "quick") == 0 && size <= sizeof slot_bytes);
    memcpy(slot_bytes, bytes, slot_size = size);
    return true;
}

static bool read_slot(void *state, const char *slot, symbel_sink *sink) {
    return state && *slot && symbel_sink_add(sink, slot_bytes, slot_size) == SYMBEL_OK;
}

static void save_and_load_a_slot(void) {
    OK(symbel_set_global(vm, "potion", symbel_int(3)));
    OK(run("task quick_save()"));
    for (int i = 0; i < 2; i++) OK(symbel_tick(vm, 1));
    OK(symbel_set_global(vm, "potion", symbel_int(4)));
    OK(run("task quick_load()"));
    for (int i = 0; i < 2; i++) OK(symbel_tick(vm, 1));
    CHECK(global("potion") == 3);
}

static void saves(void) {
    symbel_buffer save;
    game.asked = 0;
    OK(run_with("task interview(int question)", 1));
    OK(symbel_tick(vm, 1));
    CHECK(symbel_save(vm, &save) == SYMBEL_CANNOT_CARRY && !save.data);
    OK(symbel_task_finish(game.questions[0], symbel_string("unsaved")));
    OK(run_with("task interview(int question)", 10));
    OK(run_with("hold(int x)", 6));
    OK(symbel_tick(vm, 1));
    OK(symbel_save(vm, &save));

    OK(run_with("hold(int x)", -1));
    FAILS(SYMBEL_CANNOT_CARRY, symbel_restore(vm, "no save", 7));
    char path[4096];
    snprintf(path, sizeof path, "%s/game.save", scratch);
    OK(symbel_save_file(vm, path));
    CHECK(symbel_restore_file(vm, path) == SYMBEL_CANNOT_CARRY); /* The host refuses that sprite. */
    while (game.asked > 2) OK(symbel_task_fail(game.questions[--game.asked], NULL));

    OK(symbel_restore(vm, save.data, save.size));
    symbel_buffer_free(&save);
    CHECK(game.asked == 3 && symbel_task_is_cancelled(game.questions[1]) && !*symbel_carry_notes(vm));
    OK(symbel_task_fail(game.questions[1], NULL));
    OK(symbel_task_finish(game.questions[2], symbel_string("resumed")));
    OK(symbel_tick(vm, 1));
    OK(run("show_held()"));
    FAILS(SYMBEL_MISUSE, symbel_invoke_value(vm, game.handler, SYMBEL_VALUES(symbel_string("")), NULL));
    OK(symbel_save_file(vm, path));
    OK(symbel_restore_file(vm, path));

    symbel_checkpoint *checkpoint;
    OK(symbel_checkpoint_new(&checkpoint));
    FAILS(SYMBEL_MISUSE, symbel_rollback(vm, checkpoint));
    OK(symbel_checkpoint_take(vm, checkpoint));
    uint64_t before, changed, after;
    OK(symbel_state_hash(vm, &before));
    OK(symbel_set_global(vm, "potion", symbel_int(0)));
    OK(symbel_state_hash(vm, &changed));
    OK(symbel_rollback(vm, checkpoint));
    OK(symbel_state_hash(vm, &after));
    symbel_checkpoint_free(checkpoint);
    CHECK(global("potion") == 12 && before == after && before != changed);

    OK(symbel_grant_save_folder(vm, scratch));
    save_and_load_a_slot();
    OK(symbel_grant_slots(vm, write_slot, read_slot));
    save_and_load_a_slot();
    CHECK(slot_size > 0);
}

static void reloads(void) {
    static char text[128] = "int n = 1; fn() -> int get = fn() => n; int step() { return n + 1; }";
    symbel_loader *loader = new_loader();
    symbel_program *program;
    OK(symbel_vm_free(vm));
    OK(symbel_set_sources(loader, read_archive, NULL, text));
    OK(symbel_load(loader, "parts/a.sy", &program));
    OK(symbel_vm_new(program, &game, &vm));
    symbel_program_free(program);

    bool changed;
    symbel_value get, result;
    const symbel_function *step = find("int step()");
    OK(symbel_set_global(vm, "n", symbel_int(5)));
    OK(symbel_global(vm, "get", &get));
    OK(symbel_reload_if_changed(vm, &changed));
    CHECK(!changed);
    *strchr(text, '+') = '@';
    CHECK(symbel_reload_if_changed(vm, &changed) == SYMBEL_CANNOT_LOAD && !changed);
    *strchr(text, '@') = '-';
    OK(symbel_reload_if_changed(vm, &changed));
    OK(symbel_invoke(vm, step, NULL, 0, &result));
    CHECK(changed && result.as.integer == 4);
    OK(symbel_invoke_value(vm, get, NULL, 0, &result));
    CHECK(result.as.integer == 5);
    OK(symbel_release(vm, &get));

    OK(load_text(loader, "string n; reloaded() { out add(1, 2), end; }", &program));
    FAILS(SYMBEL_CANNOT_CARRY, symbel_reload(vm, program));
    OK(symbel_drop_losses(vm, true));
    OK(symbel_reload(vm, program));
    printf("%s", symbel_carry_notes(vm));
    FAILS(SYMBEL_MISUSE, symbel_invoke(vm, step, NULL, 0, NULL));
    symbel_program_free(program);
    symbel_loader_free(loader);
}

int main(int argc, char **argv) {
    CHECK(argc == 3 && !*symbel_message() && !symbel_errors());
    engine = strcmp(argv[1], "native") == 0 ? SYMBEL_NATIVE : SYMBEL_INTERPRETER;
    scratch = argv[2];
    symbel_loader *loader = new_loader();
    symbel_program *program;
    OK(symbel_load(loader, "game.sy", &program));
    symbel_loader_free(loader);
    OK(symbel_vm_new(program, &game, &vm));
    symbel_program_free(program);
    OK(symbel_seed(vm, 1));
    OK(symbel_start(vm));

#define PART(name) (puts("\n== " #name), name())
    PART(values);
    PART(objects);
    PART(sets);
    PART(errors);
    PART(tasks);
    PART(environment);
    PART(limits);
    PART(loading);
    PART(saves);
    PART(reloads);
    OK(symbel_vm_free(vm));
    CHECK(live_sprites == 0);
    return 0;
}
