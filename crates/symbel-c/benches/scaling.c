/* What a C host does with bench/scaling/game.sy, for bench/scaling/run.py. Each three arguments are a size,
   the source at that size and its bytecode. The rows are those of the Rust host. */
#include "symbel.h"

#include <stdlib.h>
#include <time.h>

enum { BATCHES = 7 };
/* A batch that is shorter than this only shows that the next must be larger. */
static const double LEAST_SECONDS = 0.0005;

typedef struct Bench {
    symbel_loader *loader;
    const char *path;
    symbel_program *program;
    symbel_vm *vm;
    symbel_buffer save;
    const symbel_function *function;
    symbel_value args[2];
    size_t arg_count;
} Bench;

static symbel_status row(Bench *bench, const char *label, const char *growth,
                         symbel_status (*action)(Bench *)) {
    double best = 1e9;
    for (int batch = 0, calls = 1; batch < BATCHES;) {
        clock_t start = clock();
        for (int i = 0; i < calls; i++) SYMBEL_TRY(action(bench));
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds < LEAST_SECONDS) {
            calls *= 2;
            continue;
        }
        if (seconds / calls < best) best = seconds / calls;
        batch++;
    }
    printf("Hosts\t%s\t%s\tC\t%f\n", label, growth, best * 1e9);
    return SYMBEL_OK;
}

static symbel_status load(Bench *bench) {
    symbel_program_free(bench->program);
    return symbel_load(bench->loader, bench->path, &bench->program);
}

static symbel_status start(Bench *bench) {
    SYMBEL_TRY(symbel_vm_free(bench->vm));
    SYMBEL_TRY(symbel_vm_new(bench->program, NULL, &bench->vm));
    return symbel_start(bench->vm);
}

static symbel_status tick(Bench *bench) { return symbel_tick(bench->vm, 1.0); }

static symbel_status save(Bench *bench) {
    symbel_buffer_free(&bench->save);
    return symbel_save(bench->vm, &bench->save);
}

static symbel_status restore(Bench *bench) {
    return symbel_restore(bench->vm, bench->save.data, bench->save.size);
}

static symbel_status call(Bench *bench) {
    symbel_value result;
    SYMBEL_TRY(symbel_invoke(bench->vm, bench->function, bench->args, bench->arg_count, &result));
    return result.kind >= SYMBEL_STRING ? symbel_release(bench->vm, &result) : SYMBEL_OK;
}

static symbel_status pass(Bench *bench, const char *type, const char *kind, const char *what,
                          symbel_value value) {
    char signature[64], label[64];
    bench->args[0] = value;
    bench->arg_count = 1;
    snprintf(signature, sizeof signature, "void put_%s(%s value)", kind, type);
    snprintf(label, sizeof label, "pass in: %s", what);
    SYMBEL_TRY(symbel_find(bench->vm, signature, &bench->function));
    SYMBEL_TRY(row(bench, label, "n", call));

    bench->arg_count = 0;
    snprintf(signature, sizeof signature, "%s get_%s()", type, kind);
    snprintf(label, sizeof label, "take out: %s", what);
    SYMBEL_TRY(symbel_find(bench->vm, signature, &bench->function));
    return row(bench, label, "n", call);
}

static symbel_status measure(Bench *bench, size_t size, const char *source, const char *bytecode) {
    bench->path = source;
    SYMBEL_TRY(row(bench, "load: 10 n lines of source", "n", load));
    bench->path = bytecode;
    SYMBEL_TRY(row(bench, "load: their bytecode", "n", load));
    SYMBEL_TRY(row(bench, "make and start a VM", "1", start));

    bench->args[0] = bench->args[1] = symbel_int((int64_t)size);
    SYMBEL_TRY(symbel_find(bench->vm, "void populate(int count)", &bench->function));
    SYMBEL_TRY(symbel_invoke(bench->vm, bench->function, bench->args, 1, NULL));
    SYMBEL_TRY(row(bench, "tick: n jobs", "n", tick));
    SYMBEL_TRY(row(bench, "save: n jobs and n objects", "n", save));
    SYMBEL_TRY(row(bench, "restore", "n", restore));

    bench->arg_count = 2;
    SYMBEL_TRY(symbel_find(bench->vm, "int add(int a, int b)", &bench->function));
    SYMBEL_TRY(row(bench, "call: two ints", "1", call));

    char letters[size];
    symbel_value items[size];
    memset(letters, 'm', size);
    SYMBEL_TRY(pass(bench, "string", "string", "a string of n bytes", symbel_string_of(letters, size)));
    for (size_t i = 0; i < size; i++) items[i] = symbel_int(7);
    SYMBEL_TRY(pass(bench, "int[]", "ints", "n ints", symbel_array(items, size)));
    for (size_t i = 0; i < size; i++) items[i] = symbel_string("goblin");
    return pass(bench, "string[]", "strings", "n short strings", symbel_array(items, size));
}

int main(int argc, char **argv) {
    Bench bench = {0};
    bool failed = symbel_loader_new(&bench.loader);
    for (int i = 1; i + 2 < argc && !failed; i += 3)
        failed = measure(&bench, strtoul(argv[i], NULL, 10), argv[i + 1], argv[i + 2]);
    if (failed) fprintf(stderr, "%s\n", symbel_message());
    return failed;
}
