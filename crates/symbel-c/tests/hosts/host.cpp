// A host in C++: its own objects, lambdas and exceptions. Its argument is the engine.
#include "symbel.h"

#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Inventory {
    std::vector<std::string> items;
};

void check(symbel_status status) {
    if (status != SYMBEL_OK) throw std::runtime_error(symbel_message());
}

const std::string script = R"(
    Inventory bag = inventory();
    main() { bag.put("rope"); bag.put("oil"); out bag.at(1), " ", corner(), " ", answer(), end; }
    string pick(int index, string suffix) { return bag.at(index) + suffix; }
)";

} // namespace

SYMBEL_HOST_CLASS(Inventory, [](void *pointer) { delete static_cast<Inventory *>(pointer); }, "");

SYMBEL_HOST_FUNCTION(inventory, "Inventory inventory()", "") {
    return symbel_return_new(call, "Inventory", new Inventory);
}

SYMBEL_HOST_FUNCTION(put, "void Inventory.put(string item)", "") {
    static_cast<Inventory *>(call->self)->items.emplace_back(symbel_string_arg(call, 0));
    return SYMBEL_OK;
}

SYMBEL_HOST_FUNCTION(at, "string Inventory.at(int index)", "") {
    const auto &items = static_cast<Inventory *>(call->self)->items;
    const int64_t index = symbel_int_arg(call, 0);
    if (index < 0) throw index;
    if (size_t(index) >= items.size()) throw std::out_of_range("no item " + std::to_string(index));
    return symbel_return(call, symbel_string(items[index].c_str()));
}

SYMBEL_HOST_TYPE(Cell, "struct Cell { int x, y; }", "");

SYMBEL_HOST_FUNCTION(corner, "Cell corner()", "") {
    return symbel_return(call, symbel_struct(SYMBEL_VALUES(symbel_int(3), symbel_int(4))));
}

int main(int, char **argv) {
    symbel_loader *loader;
    symbel_program *program;
    symbel_vm *vm;
    check(symbel_loader_new(&loader));
    check(symbel_set_engine(loader, argv[1] == std::string("native") ? SYMBEL_NATIVE : SYMBEL_INTERPRETER));
    auto answer = [](symbel_call *call) { return symbel_return(call, symbel_int(42)); };
    check(symbel_add_function(loader, "int answer()", nullptr, answer, nullptr));
    check(symbel_add_file(loader, "main.sy", script.data(), script.size()));
    check(symbel_load(loader, "main.sy", &program));
    check(symbel_vm_new(program, nullptr, &vm));
    symbel_program_free(program);
    symbel_loader_free(loader);
    const std::unique_ptr<symbel_vm, decltype(&symbel_vm_free)> owner(vm, symbel_vm_free);

    const symbel_function *pick;
    check(symbel_start(vm));
    check(symbel_find(vm, "string pick(int index, string suffix)", &pick));
    for (int index : {5, -1, 0}) {
        symbel_value item;
        if (symbel_invoke(vm, pick, SYMBEL_VALUES(symbel_int(index), symbel_string("!")), &item)) {
            std::cout << symbel_message() << '\n';
        } else {
            std::cout << item.as.string.text << '\n';
        }
        check(symbel_release(vm, &item));
    }
}
