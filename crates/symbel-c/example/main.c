#include "symbel.h"

typedef struct Game { int64_t score; } Game;

SYMBEL_HOST_FUNCTION(reward, "int reward(int points)", "Adds to the score, and gives it.") {
    Game *game = call->state;
    game->score += symbel_int_arg(call, 0);
    return symbel_return(call, symbel_int(game->score));
}

static symbel_status play(symbel_vm *vm) {
    const symbel_function *on_key;
    SYMBEL_TRY(symbel_find(vm, "void on_key(int key)", &on_key));
    SYMBEL_TRY(symbel_start(vm));
    SYMBEL_TRY(symbel_invoke(vm, on_key, SYMBEL_VALUES(symbel_int(' ')), NULL));
    for (int frame = 0; frame < 3; frame++) SYMBEL_TRY(symbel_tick(vm, 1.0));
    return SYMBEL_OK;
}

int main(void) {
    Game game = {0};
    symbel_vm *vm;
    bool failed = symbel_open("main.sy", &game, &vm) || play(vm);
    if (failed) fprintf(stderr, "%s\n", symbel_message());
    symbel_vm_free(vm);
    return failed;
}
