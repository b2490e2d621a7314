/* What the files of the C host share. */
#ifndef GAME_H
#define GAME_H

#include "symbel.h"

typedef struct Game {
    int64_t mana;
    symbel_value handler;
    symbel_task *questions[4];
    size_t asked;
} Game;

typedef struct Sprite {
    float x, y;
    symbel_value on_click;
} Sprite;

extern symbel_vm *vm;
extern int live_sprites;
Sprite *new_sprite(float x, float y);

typedef struct Spell {
    symbel_host_function cast;
    int64_t cost;
    const struct Spell *counter;
} Spell;
SYMBEL_SET(spell, Spell);
SYMBEL_DECLARE(spell, Fire);
SYMBEL_DECLARE(spell, Douse);

/* Ends the test unless `condition` holds. */
#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s\n%s\n", __FILE__, __LINE__, #condition, symbel_message());  \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)
#define OK(call) CHECK((call) == SYMBEL_OK)

/* Checks the status of a failure, and prints its message for the expected output. */
#define FAILS(status, call)                                                                        \
    do {                                                                                           \
        CHECK((call) == status);                                                                   \
        printf("! %s\n", symbel_message());                                                        \
    } while (0)

#endif
