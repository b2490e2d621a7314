cmake_minimum_required(VERSION 3.20)
project(game C)

# The folder of the crate symbel-c, wherever your project keeps Symbel.
add_subdirectory(.. symbel)

add_executable(game main.c)
target_link_libraries(game PRIVATE symbel::static)

add_executable(game_shared main.c)
target_link_libraries(game_shared PRIVATE symbel::shared)
