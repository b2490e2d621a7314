/* Declarations that no other file mentions. */
#include "game.h"

SYMBEL_HOST_FUNCTION(add, "int add(int a, int b)", "Adds two numbers.") {
    return symbel_return(call, symbel_int(symbel_int_arg(call, 0) + symbel_int_arg(call, 1)));
}

SYMBEL_HOST_FUNCTION(scale, "vec3 scale(vec3 v, float by, bool flip)", "") {
    symbel_vector v = symbel_vector_arg(call, 0);
    float by = (float)symbel_float_arg(call, 1) * (symbel_bool_arg(call, 2) ? -1 : 1);
    return symbel_return(call, symbel_vec3(v.x * by, v.y * by, v.z * by));
}

SYMBEL_HOST_FUNCTION(greet, "string greet(string who, word how)", "") {
    char text[64];
    snprintf(text, sizeof text, "%s, %s", symbel_string_arg(call, 1), symbel_string_arg(call, 0));
    return symbel_return(call, symbel_string(text));
}

SYMBEL_HOST_FUNCTION(first_over, "int? first_over(int[] numbers, int? least)", "") {
    symbel_list numbers = symbel_list_arg(call, 0);
    int64_t least = symbel_arg(call, 1).kind == SYMBEL_NONE ? 0 : symbel_int_arg(call, 1);
    for (size_t i = 0; i < numbers.count; i++) {
        if (numbers.items[i].as.integer > least) return symbel_return(call, numbers.items[i]);
    }
    return symbel_return(call, symbel_none());
}

SYMBEL_HOST_TYPE(Item, "struct Item { string name; int count, price; }", "Something to carry.");
SYMBEL_HOST_TYPE(Shape, "enum Shape { Dot, Circle(float radius), Group(Shape[] parts) }", "");

SYMBEL_HOST_FUNCTION(worth, "int Item.worth()", "") {
    const symbel_value *fields = call->receiver.as.list.items;
    return symbel_return(call, symbel_int(fields[1].as.integer * fields[2].as.integer));
}

SYMBEL_HOST_FUNCTION(stock, "map<word, Item> stock()", "") {
    symbel_value oil = symbel_struct(SYMBEL_VALUES(symbel_string("Oil"), symbel_int(2), symbel_int(7)));
    return symbel_return(call, symbel_map(SYMBEL_VALUES(symbel_word("OIL"), oil)));
}

SYMBEL_HOST_FUNCTION(ring, "Shape ring(Shape inner)", "") {
    symbel_value circle = symbel_enum(1, SYMBEL_VALUES(symbel_int(2)));
    symbel_value parts = symbel_array(SYMBEL_VALUES(symbel_arg(call, 0), circle));
    return symbel_return(call, symbel_enum(2, &parts, 1));
}

/* ---- Objects of the host ---- */

int live_sprites;

Sprite *new_sprite(float x, float y) {
    Sprite *sprite = malloc(sizeof *sprite);
    *sprite = (Sprite){x, y, symbel_none()};
    live_sprites++;
    return sprite;
}

static void free_sprite(void *pointer) {
    Sprite *sprite = pointer;
    OK(symbel_release(vm, &sprite->on_click));
    CHECK(symbel_collect(vm) == SYMBEL_MISUSE);
    live_sprites--;
    free(sprite);
}

SYMBEL_HOST_CLASS(Sprite, free_sprite, "A picture.");

static bool save_sprite(void *state, void *pointer, symbel_sink *sink) {
    const Sprite *sprite = pointer;
    float place[] = {sprite->x, sprite->y};
    return state && symbel_sink_add(sink, place, sizeof place) == SYMBEL_OK;
}

static void *restore_sprite(void *state, const void *bytes, size_t size) {
    float place[2];
    if (!state || size != sizeof place) return NULL;
    memcpy(place, bytes, size);
    return place[0] < 0 ? NULL : new_sprite(place[0], place[1]);
}

SYMBEL_HOST_SAVER(Sprite, save_sprite, restore_sprite);

SYMBEL_HOST_FUNCTION(sprite, "Sprite sprite(vec2 at)", "") {
    symbel_vector at = symbel_vector_arg(call, 0);
    return symbel_return_new(call, "Sprite", new_sprite(at.x, at.y));
}

SYMBEL_HOST_FUNCTION(sprite_offset, "vec2 Sprite.offset(Sprite? from)", "") {
    const Sprite *self = call->self, *from = symbel_pointer_arg(call, 0, "Sprite");
    return symbel_return(call, symbel_vec2(self->x - (from ? from->x : 0), self->y - (from ? from->y : 0)));
}

SYMBEL_HOST_FUNCTION(sprite_on_click, "void Sprite.on_click(fn() handler)", "") {
    return symbel_keep(call->vm, symbel_arg(call, 0), &((Sprite *)call->self)->on_click);
}

/* ---- Calls back into the script ---- */

SYMBEL_HOST_FUNCTION(listen, "void listen(fn(string) -> int handler)", "") {
    Game *game = call->state;
    return symbel_keep(call->vm, symbel_arg(call, 0), &game->handler);
}

SYMBEL_HOST_FUNCTION(bounce, "int bounce(int n)", "") {
    const symbel_function *descend;
    symbel_value result;
    SYMBEL_TRY(symbel_find(call->vm, "int descend(int n)", &descend));
    SYMBEL_TRY(symbel_invoke(call->vm, descend, call->args, call->count, &result));
    return symbel_return(call, result);
}

SYMBEL_HOST_FUNCTION(heal, "void heal(object target)", "") {
    symbel_value potion;
    SYMBEL_TRY(symbel_global(call->vm, "potion", &potion));
    return symbel_set(call->vm, symbel_arg(call, 0), "hp", potion);
}

SYMBEL_HOST_FUNCTION(ask, "task string ask(int question)", "") {
    Game *game = call->state;
    if (symbel_int_arg(call, 0) == 0) return symbel_return(call, symbel_string("at once"));
    if (symbel_int_arg(call, 0) < 10) return symbel_return_later(call, &game->questions[game->asked++]);
    return symbel_return_later_as(call, "question", "big", 4, &game->questions[game->asked++]);
}

static bool ask_again(void *state, const void *bytes, size_t size, symbel_task *task) {
    Game *game = state;
    if (size != 4 || memcmp(bytes, "big", 4) != 0) return false;
    game->questions[game->asked++] = task;
    return true;
}

SYMBEL_HOST_RESUMER(question, ask_again);

SYMBEL_HOST_FUNCTION(blunder, "int blunder(int which)", "Makes each mistake of a host function.") {
    symbel_value argument = symbel_arg(call, 0);
    symbel_task *task;
    switch (argument.as.integer) {
    case 0: return symbel_fail(call, "no %s at %d", "door", 3);
    case 1: return SYMBEL_OK;
    case 2: return SYMBEL_ERROR;
    case 3: return symbel_return(call, symbel_string("three"));
    case 4: return symbel_return(call, symbel_int((int64_t)strlen(symbel_string_arg(call, 0))));
    case 5: return symbel_return(call, symbel_int(symbel_int_arg(call, 1)));
    case 6: return symbel_return(call, symbel_int(!symbel_pointer_arg(call, 0, "Sprite")));
    case 7: symbel_return(call, argument); return symbel_return(call, argument);
    case 8: return symbel_return_later(call, &task);
    case 9: return symbel_tick(call->vm, 1);
    default: return symbel_vm_free(call->vm);
    }
}

/* ---- A set ---- */

SYMBEL_HOST_SET(spell, Spell, "Something to cast.");
SYMBEL_HOST_FIELD(spell, cost, symbel_int, "int Spell.cost = 1", "In mana.");
SYMBEL_HOST_METHOD(spell, cast, "string Spell.cast(int power)", "");

SYMBEL_HOST_FUNCTION(spell_counter, "Spell? Spell.counter", "") {
    return symbel_return(call, symbel_symbol_at(call->vm, ((Spell *)call->self)->counter));
}

static symbel_status burn(symbel_call *call) {
    ((Game *)call->state)->mana -= ((Spell *)call->self)->cost * symbel_int_arg(call, 0);
    return symbel_return(call, symbel_string("crackle"));
}

SYMBEL_DEFINE(spell, Fire, "Burns.") = {burn, 5, SYMBEL_ADDRESS(spell, Douse)};
