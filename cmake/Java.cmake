# Compiles sources for Java 8 into an emptied folder, so that a deleted class does not linger. The stamp
# file FOLDER.stamp stands for the result.
function(compile_java folder)
    set(compile "")
    if(ARGN)
        set(compile COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -g -encoding UTF-8 -Xlint:-options -d ${folder} ${ARGN})
    endif()
    cmake_path(GET folder FILENAME name)
    add_custom_command(OUTPUT ${folder}.stamp
        COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
        ${compile}
        COMMAND ${CMAKE_COMMAND} -E touch ${folder}.stamp
        DEPENDS ${ARGN} COMMENT "Compiling Java: ${name}" VERBATIM)
endfunction()
