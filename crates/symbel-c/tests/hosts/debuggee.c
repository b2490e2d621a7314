/* Prints where it listens, and calls its script until a debugger changes a variable. */
#include "game.h"

SYMBEL_HOST_FUNCTION(seven, "int seven()", "") { return symbel_return(call, symbel_int(7)); }

int main(void) {
    symbel_vm *debuggee;
    symbel_debug_server server;
    const symbel_function *step;
    OK(symbel_open("debuggee.sy", NULL, &debuggee));
    OK(symbel_find(debuggee, "int step()", &step));
    OK(symbel_debug(debuggee, "0", false, &server));
    printf("%d %s\n", server.port, server.token);
    fflush(stdout);
    symbel_value answer = symbel_int(0);
    while (answer.as.integer == 0) OK(symbel_invoke(debuggee, step, NULL, 0, &answer));
    printf("%d\n", (int)answer.as.integer);
    OK(symbel_debug_stop(debuggee));
    return symbel_vm_free(debuggee);
}
