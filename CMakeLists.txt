cmake_minimum_required(VERSION 3.20)
project(jspike VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_C_COMPILER_LAUNCHER
        ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

include(GNUInstallDirs)
include(cmake/Libraries.cmake)
include(cmake/Java.cmake)

option(JSPIKE_WERROR "Treat compiler warnings as errors" ON)
if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O2 -g)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla
    -Wno-format-nonliteral -Wno-missing-field-initializers $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>
    $<$<BOOL:${JSPIKE_WERROR}>:-Werror>
    -fno-omit-frame-pointer -fstack-protector-strong -ffunction-sections -fdata-sections)
# Lets sqrt be one instruction, so that the agent does not need libm.
add_compile_options(-fno-math-errno)
add_compile_definitions(_GNU_SOURCE JSPIKE_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--gc-sections,--as-needed,-z,relro,-z,now,-z,noexecstack)

file(GLOB_RECURSE shared_sources CONFIGURE_DEPENDS shared/*.c)
file(GLOB_RECURSE agent_sources CONFIGURE_DEPENDS agent/*.c)
file(GLOB_RECURSE tui_sources CONFIGURE_DEPENDS tui/*.c)
file(GLOB_RECURSE demo_sources CONFIGURE_DEPENDS tui/demo/*.java)
list(FILTER tui_sources EXCLUDE REGEX "/tui/(main|client/embedded)\\.c$")
# CMake wants a source in every target, even in one that is made of archives.
file(CONFIGURE OUTPUT empty.c CONTENT "")

# The Java classes that hooks call, as a table for agent/instrument/runtime.c.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS agent/instrument/java/*.java)
set(runtime_table ${CMAKE_BINARY_DIR}/generated/runtime_classes.inc)
compile_java(${CMAKE_BINARY_DIR}/runtime ${runtime_sources})
add_custom_command(OUTPUT ${runtime_table}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_BINARY_DIR}/runtime -DOUTPUT=${runtime_table}
        -P ${CMAKE_SOURCE_DIR}/cmake/EmbedClasses.cmake
    DEPENDS ${CMAKE_BINARY_DIR}/runtime.stamp cmake/EmbedClasses.cmake VERBATIM)
add_custom_target(runtime_classes DEPENDS ${runtime_table})

# The flame graph's page, as bytes for shared/export/html.c.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shared/export/flame.html)
file(READ shared/export/flame.html page HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," page "${page}")
file(CONFIGURE OUTPUT generated/flame_html.inc CONTENT "${page}0")

# The three parts, as archives. agent/ and tui/ see the headers of shared/, and never each other's.
function(add_parts flavour)
    add_library(shared${flavour} STATIC EXCLUDE_FROM_ALL ${shared_sources})
    target_include_directories(shared${flavour} PUBLIC shared PRIVATE ${CMAKE_BINARY_DIR}/generated)
    target_link_libraries(shared${flavour} PUBLIC libraries)

    add_library(agent${flavour} STATIC EXCLUDE_FROM_ALL ${agent_sources} ${CMAKE_BINARY_DIR}/empty.c)
    add_dependencies(agent${flavour} runtime_classes)
    target_include_directories(agent${flavour} PUBLIC agent ${CMAKE_BINARY_DIR}/generated)
    target_include_directories(agent${flavour} SYSTEM PUBLIC ${JDK_HOME}/include ${JDK_HOME}/include/linux)
    target_link_libraries(agent${flavour} PUBLIC shared${flavour} ${IBERTY_ARCHIVE})

    add_library(tui${flavour} STATIC EXCLUDE_FROM_ALL ${tui_sources} ${CMAKE_BINARY_DIR}/empty.c)
    target_include_directories(tui${flavour} PUBLIC tui)
    target_compile_definitions(tui${flavour} PUBLIC NCURSES_WIDECHAR=1)
    target_link_libraries(tui${flavour} PUBLIC shared${flavour} embedded ${NCURSESW_ARCHIVE} ${TINFO_ARCHIVE}
        ${ZLIB_ARCHIVE})
endfunction()
add_parts("")

# libjspike.so. It is never unloaded: the JVM may still hold its callbacks.
set(agent_file ${CMAKE_BINARY_DIR}/libjspike.so)
set(agent_exports ${CMAKE_SOURCE_DIR}/cmake/agent.map)
add_library(libjspike MODULE ${CMAKE_BINARY_DIR}/empty.c)
set_target_properties(libjspike PROPERTIES PREFIX "" LINK_DEPENDS ${agent_exports})
target_link_libraries(libjspike PRIVATE agent)
target_link_options(libjspike PRIVATE
    LINKER:--undefined=Agent_OnLoad,--undefined=Agent_OnAttach,--undefined=Java_jspike_api_Agent_bind
    LINKER:--version-script=${agent_exports},-z,defs,-z,nodelete)

set(demo_file ${CMAKE_BINARY_DIR}/jspike-demo.jar)
compile_java(${CMAKE_BINARY_DIR}/demo ${demo_sources})
add_custom_command(OUTPUT ${demo_file}
    COMMAND ${Java_JAR_EXECUTABLE} cfe ${demo_file} jspike.demo.Main -C ${CMAKE_BINARY_DIR}/demo .
    DEPENDS ${CMAKE_BINARY_DIR}/demo.stamp VERBATIM)

set(api_file ${CMAKE_BINARY_DIR}/jspike-api.jar)
file(GLOB_RECURSE api_sources CONFIGURE_DEPENDS api/*.java)
compile_java(${CMAKE_BINARY_DIR}/api ${api_sources})
add_custom_command(OUTPUT ${api_file}
    COMMAND ${Java_JAR_EXECUTABLE} cf ${api_file} -C ${CMAKE_BINARY_DIR}/api .
    DEPENDS ${CMAKE_BINARY_DIR}/api.stamp VERBATIM)
add_custom_target(java_api ALL DEPENDS ${api_file})
install(FILES ${api_file} DESTINATION ${CMAKE_INSTALL_DATADIR}/java)

# The client carries the agent without its debugging sections. The symbols stay, for crash reports.
set(embedded_agent_file ${CMAKE_BINARY_DIR}/embedded-agent.so)
add_custom_command(OUTPUT ${embedded_agent_file}
    COMMAND ${CMAKE_OBJCOPY} --strip-debug ${agent_file} ${embedded_agent_file} DEPENDS libjspike VERBATIM)
add_library(embedded STATIC EXCLUDE_FROM_ALL tui/client/embedded.c ${embedded_agent_file} ${demo_file})
target_include_directories(embedded PRIVATE tui)
target_compile_definitions(embedded PRIVATE
    JSPIKE_AGENT_FILE="${embedded_agent_file}" JSPIKE_DEMO_FILE="${demo_file}")
set_target_properties(embedded PROPERTIES C_COMPILER_LAUNCHER "") # ccache cannot see through .incbin
set_source_files_properties(tui/client/embedded.c PROPERTIES OBJECT_DEPENDS "${embedded_agent_file};${demo_file}")

file(GLOB main_source CONFIGURE_DEPENDS tui/main.c)
if(main_source)
    add_executable(jspike tui/main.c)
    target_link_libraries(jspike tui)
    add_dependencies(jspike java_api)
    install(TARGETS jspike)
else()
    add_custom_target(jspike DEPENDS tui embedded)
endif()
install(TARGETS libjspike DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES LICENSE NOTICES.md TYPE DOC)

include(cmake/Tests.cmake)
