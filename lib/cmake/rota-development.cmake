# Settings for rota as the top-level project. None of them reaches a program that uses it.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
if(ROTA_WERROR)
  add_compile_options(-Werror)
endif()

# Options for the libraries alone.
set(ROTA_LIBRARY_OPTIONS "" CACHE STRING "More compiler options for the libraries, but not the tests")
set(rota_development_options ${ROTA_LIBRARY_OPTIONS})
if(ROTA_CHAOS)
  list(APPEND rota_development_options -fsanitize-coverage=trace-pc) # See core/steps.hpp.
endif()
if(ROTA_CHAOS AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND rota_development_options -Wthread-safety -Werror=thread-safety)
endif()

find_program(ROTA_CCACHE ccache)
if(ROTA_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache needs both settings to cache files that use a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros "${ROTA_CCACHE}")
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
  endif()
endif()
