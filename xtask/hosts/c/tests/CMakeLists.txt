# The examples, and the programs that misuse the library. `cargo xtask test --hosts c` builds this.
cmake_minimum_required(VERSION 3.16)
project(furfiend_tests C CXX)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
add_subdirectory(../examples examples)

find_package(furfiend REQUIRED)
foreach(program misuse nulls)
  add_executable(${program} ${program}.c)
  target_compile_options(${program} PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
  target_include_directories(${program} PRIVATE ../examples "${CMAKE_BINARY_DIR}")
  target_link_libraries(${program} furfiend::shared)
endforeach()
