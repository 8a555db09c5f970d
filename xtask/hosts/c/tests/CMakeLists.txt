# The examples, and the programs that misuse the library. `cargo xtask test --hosts c` builds this.
cmake_minimum_required(VERSION 3.16)
project(furfiend_tests C CXX)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
add_subdirectory(../examples examples)

find_package(furfiend REQUIRED)
add_executable(misuse misuse.c misuse_characters.c)
add_executable(nulls nulls.c)
add_executable(manual "${CMAKE_BINARY_DIR}/manual.c")
foreach(program misuse nulls manual)
  target_compile_options(${program} PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
  target_include_directories(${program} PRIVATE ../examples "${CMAKE_BINARY_DIR}")
  target_link_libraries(${program} furfiend::shared)
endforeach()
target_compile_definitions(misuse PRIVATE CREATURE_FILE="${CMAKE_CURRENT_SOURCE_DIR}/../examples/creature.glb")
