# cargo xtask capi --out DIR
# cmake -S xtask/hosts/c/examples -B BUILD -DCMAKE_PREFIX_PATH=DIR && cmake --build BUILD
cmake_minimum_required(VERSION 3.16)
project(furfiend_examples C CXX)

find_package(furfiend REQUIRED)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
# The tests compare these programs' bits with Rust's, so their own sums must not be fused, and
# warnings in furfiend.h must count.
if(NOT MSVC)
  add_compile_options(-pedantic -Wall -Wextra -Werror -ffp-contract=off)
endif()
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)

add_compile_definitions(CREATURE_FILE="${CMAKE_CURRENT_SOURCE_DIR}/creature.glb")

add_executable(tour_c tour.c tour_clips.c)
target_link_libraries(tour_c furfiend::static)

# These two need every part.
add_executable(tour_unreal tour_unreal.cpp tour_unreal_clips.cpp)
target_link_libraries(tour_unreal furfiend::shared Threads::Threads)

add_executable(character character.c)
target_link_libraries(character furfiend::shared)
