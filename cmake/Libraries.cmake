# Finds or builds what jspike links. All of it is static: the agent and the client need only libc.

set(JSPIKE_SOURCES "$ENV{JSPIKE_SOURCES}" CACHE STRING
    "Where the libraries' sources come from: empty to choose by system, 'upstream', or a folder")
set(recipe ${CMAKE_CURRENT_LIST_DIR}/libraries.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${recipe} ${CMAKE_CURRENT_LIST_DIR}/mbedtls_user_config.h)
execute_process(
    COMMAND ${CMAKE_COMMAND} -E env JSPIKE_SOURCES=${JSPIKE_SOURCES} CC=${CMAKE_C_COMPILER} ${recipe}
    OUTPUT_VARIABLE prefix OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status)
if(NOT status EQUAL 0)
    message(FATAL_ERROR "The libraries could not be built; the reason is above.")
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

add_library(libraries INTERFACE)
target_include_directories(libraries SYSTEM INTERFACE ${prefix}/include)
target_compile_definitions(libraries INTERFACE "MBEDTLS_USER_CONFIG_FILE=<mbedtls_user_config.h>")
foreach(name websockets mbedtls mbedx509 mbedcrypto json-c zstd)
    target_link_libraries(libraries INTERFACE ${prefix}/lib/lib${name}.a)
endforeach()
target_link_libraries(libraries INTERFACE Threads::Threads m rt ${CMAKE_DL_LIBS})

find_library(NCURSESW_ARCHIVE libncursesw.a REQUIRED)
find_library(TINFO_ARCHIVE NAMES libtinfo.a libtinfow.a libncursesw.a REQUIRED)
find_library(IBERTY_ARCHIVE libiberty.a REQUIRED)
find_library(UTF8PROC_ARCHIVE libutf8proc.a REQUIRED)
find_library(ZLIB_ARCHIVE libz.a REQUIRED)
target_link_libraries(libraries INTERFACE ${UTF8PROC_ARCHIVE} ${ZLIB_ARCHIVE})

find_package(Java 9 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(SET JDK_HOME NORMALIZE ${javac}/../..)
if(NOT EXISTS ${JDK_HOME}/include/jvmti.h)
    message(FATAL_ERROR "${JDK_HOME} has no include/jvmti.h; set JAVA_HOME to a full JDK.")
endif()
