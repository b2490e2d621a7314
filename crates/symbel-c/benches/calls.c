/* Times a call each way through the C interface: the best of several rounds, in CPU time. */
#include "symbel.h"

#include <time.h>

enum { CALLS = 2000000, ROUNDS = 9 };

static const char script[] =
    "int add_here(int a, int b) { return a + b; }"
    "int size_here(string s) { return s.len; }"
    "int add_there(int n) { var sum = 0; for (var i in 0..n) sum = add(sum, i); return sum; }"
    "int size_there(int n) { var sum = 0; for (var i in 0..n) sum += size(\"goblin\"); return sum; }";

SYMBEL_HOST_FUNCTION(add, "int add(int a, int b)", "") {
    return symbel_return(call, symbel_int(symbel_int_arg(call, 0) + symbel_int_arg(call, 1)));
}

SYMBEL_HOST_FUNCTION(size, "int size(string s)", "") {
    return symbel_return(call, symbel_int((int64_t)strlen(symbel_string_arg(call, 0))));
}

/* Calls the function `times` times, which makes CALLS calls across in all. */
static symbel_status measure(symbel_vm *vm, const char *what, const char *signature, int times,
                             const symbel_value *args, size_t count) {
    const symbel_function *function;
    SYMBEL_TRY(symbel_find(vm, signature, &function));
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        symbel_value result;
        clock_t start = clock();
        for (int i = 0; i < times; i++) SYMBEL_TRY(symbel_invoke(vm, function, args, count, &result));
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds < best) best = seconds;
    }
    printf("  %-30s %6.1f ns\n", what, best * 1e9 / CALLS);
    return SYMBEL_OK;
}

static symbel_status measure_engine(symbel_loader *loader, symbel_engine engine, const char *name) {
    symbel_program *program;
    symbel_vm *vm;
    SYMBEL_TRY(symbel_set_engine(loader, engine));
    SYMBEL_TRY(symbel_load(loader, "main.sy", &program));
    SYMBEL_TRY(symbel_vm_new(program, NULL, &vm));
    symbel_program_free(program);
    symbel_value all = symbel_int(CALLS), two[] = {all, all}, text = symbel_string("goblin");
    puts(name);
    SYMBEL_TRY(measure(vm, "into the host, two ints", "int add_there(int n)", 1, &all, 1));
    SYMBEL_TRY(measure(vm, "into a script, two ints", "int add_here(int a, int b)", CALLS, two, 2));
    SYMBEL_TRY(measure(vm, "into the host, a string", "int size_there(int n)", 1, &all, 1));
    SYMBEL_TRY(measure(vm, "into a script, a string", "int size_here(string s)", CALLS, &text, 1));
    return symbel_vm_free(vm);
}

int main(void) {
    symbel_loader *loader;
    bool failed = symbel_loader_new(&loader) ||
                  symbel_add_file(loader, "main.sy", script, sizeof script - 1) ||
                  measure_engine(loader, SYMBEL_NATIVE, "native") ||
                  measure_engine(loader, SYMBEL_INTERPRETER, "interpreter");
    if (failed) fprintf(stderr, "%s\n", symbel_message());
    symbel_loader_free(loader);
    return failed;
}
