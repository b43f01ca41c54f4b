# A user's project. It sets no standard, definition or include path: the targets must bring them.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

# This turns BUILD_TESTING on, which must not drag in rota's own tests.
include(CTest)

if(DEFINED GIT_URL)
  include(FetchContent)
  FetchContent_Declare(rota GIT_REPOSITORY "${GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(rota)
elseif(DEFINED SUBDIRECTORY)
  add_subdirectory("${SUBDIRECTORY}" rota)
else()
  find_package(rota 0.1 CONFIG REQUIRED)
endif()

if(TARGET test_support OR TARGET example_compose)
  message(FATAL_ERROR "rota added its tests or examples to a user's project")
endif()

# Going through a shared library shows that a static rota can be linked into one.
add_library(answer SHARED answer.cpp)
target_link_libraries(answer PRIVATE rota::rota)
add_executable(core core.cpp)
target_link_libraries(core PRIVATE answer)
add_test(NAME core COMMAND core)

foreach(library IN LISTS OPTIONAL_LIBRARIES)
  add_executable(${library} ${library}.cpp)
  target_link_libraries(${library} PRIVATE rota::${library})
  add_test(NAME ${library} COMMAND ${library})
endforeach()
