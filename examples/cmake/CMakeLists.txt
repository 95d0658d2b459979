# cmake -B build && cmake --build build && build/agree
cmake_minimum_required(VERSION 3.19)
project(agree C ASM)

# The sources are generated when the project is configured, and again when limbsmith.toml or the command changes.
find_program(LIMBSMITH limbsmith REQUIRED)
set(project_file ${CMAKE_CURRENT_SOURCE_DIR}/limbsmith.toml)
execute_process(COMMAND ${LIMBSMITH} build ${project_file} --out ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${project_file} ${LIMBSMITH})

file(GLOB sources ${CMAKE_CURRENT_BINARY_DIR}/p256/*.c ${CMAKE_CURRENT_BINARY_DIR}/p256/*.S)
add_library(p256 STATIC ${sources})
target_include_directories(p256 PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/p256)

add_executable(agree main.c)
target_link_libraries(agree p256)
