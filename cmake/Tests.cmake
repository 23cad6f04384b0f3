# Java workloads, unit tests under ASan and UBSan, and benchmark programs.

file(GLOB_RECURSE workload_sources CONFIGURE_DEPENDS tests/workloads/*.java)
list(FILTER workload_sources EXCLUDE REGEX "/tests/workloads/java21/")
compile_java(${CMAKE_BINARY_DIR}/workloads ${workload_sources})
add_custom_target(java_workloads ALL DEPENDS ${CMAKE_BINARY_DIR}/workloads.stamp)

find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
    message(STATUS "cmocka was not found, so there will be no unit tests")
    return()
endif()
enable_testing()

file(GLOB support_sources CONFIGURE_DEPENDS tests/unit/support/*.c)

# Adds a program for each source, as a part of the target `group`, linked with the given flavour of the parts.
function(add_test_programs group flavour)
    if(NOT TARGET support${flavour})
        add_library(support${flavour} STATIC EXCLUDE_FROM_ALL ${support_sources} ${CMAKE_BINARY_DIR}/empty.c)
        target_include_directories(support${flavour} PUBLIC tests/unit)
        target_link_libraries(support${flavour} PUBLIC tui${flavour} agent${flavour} ${CMOCKA_LIBRARY})
    endif()
    foreach(source ${ARGN})
        cmake_path(GET source STEM name)
        add_executable(${name} EXCLUDE_FROM_ALL ${source})
        target_link_libraries(${name} support${flavour})
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${group})
        add_dependencies(${group}_programs ${name})
    endforeach()
endfunction()

add_parts(_sanitized)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(shared_sanitized PUBLIC ${sanitizers} -O1)
target_link_options(shared_sanitized PUBLIC ${sanitizers})

file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/test_*.c)
add_custom_target(unit_programs ALL)
add_test_programs(unit _sanitized ${unit_sources})
foreach(source ${unit_sources})
    cmake_path(GET source STEM name)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

# Programs that end-to-end tests run.
file(GLOB tool_sources CONFIGURE_DEPENDS tests/tools/*.c)
add_custom_target(tools_programs ALL)
add_test_programs(tools "" ${tool_sources})

file(GLOB bench_sources CONFIGURE_DEPENDS tests/bench/*.c)
add_custom_target(bench_programs)
add_test_programs(bench "" ${bench_sources})

# Libraries that the benchmark loads into a JVM.
file(GLOB module_sources CONFIGURE_DEPENDS tests/bench/modules/*.c)
foreach(source ${module_sources})
    cmake_path(GET source STEM name)
    add_library(${name} MODULE EXCLUDE_FROM_ALL ${source})
    target_include_directories(${name} SYSTEM PRIVATE ${JDK_HOME}/include ${JDK_HOME}/include/linux)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench)
    add_dependencies(bench_programs ${name})
endforeach()
