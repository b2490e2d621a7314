# For `add_subdirectory`: builds the libraries with Cargo, as symbel::static and symbel::shared.
cmake_minimum_required(VERSION 3.20)
project(symbel C)

set(SYMBEL_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(SYMBEL_FEATURES default CACHE STRING "The features of the crate symbel-c, with commas between")
set(SYMBEL_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(SYMBEL_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)

string(REGEX REPLACE "^dev$" debug folder "${SYMBEL_PROFILE}")
set(folder "${SYMBEL_TARGET_DIR}/${folder}")
set(static "${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}symbel_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${folder}/${CMAKE_SHARED_LIBRARY_PREFIX}symbel_c${CMAKE_SHARED_LIBRARY_SUFFIX}")

add_custom_target(symbel_cargo
    COMMAND "${SYMBEL_CARGO}" build --locked --package symbel-c --profile "${SYMBEL_PROFILE}"
        --no-default-features "--features=${SYMBEL_FEATURES}" --target-dir "${SYMBEL_TARGET_DIR}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${static}" "${shared}" "${shared}.lib"
    USES_TERMINAL VERBATIM)

foreach(kind static shared)
    string(TOUPPER ${kind} KIND)
    add_library(symbel::${kind} ${KIND} IMPORTED GLOBAL)
    add_dependencies(symbel::${kind} symbel_cargo)
    set_target_properties(symbel::${kind} PROPERTIES IMPORTED_LOCATION "${${kind}}")
    target_compile_features(symbel::${kind} INTERFACE c_std_11)
    target_include_directories(symbel::${kind} INTERFACE
        "${CMAKE_CURRENT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/../symbel-sets/include")
endforeach()
set_target_properties(symbel::shared PROPERTIES IMPORTED_NO_SONAME ON IMPORTED_IMPLIB "${shared}.lib")

# What Rust's standard library needs.
if(WIN32)
    target_link_libraries(symbel::static INTERFACE ntdll userenv ws2_32 dbghelp bcrypt advapi32)
else()
    find_package(Threads REQUIRED)
    target_link_libraries(symbel::static INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
endif()
