cmake_minimum_required(VERSION 3.22)
project(rota VERSION 0.1.0 DESCRIPTION "Thread pools, futures and scheduling on Boost" LANGUAGES CXX)

include(GNUInstallDirs)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/lib/cmake")

option(ROTA_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(ROTA_PORTABLE "Use the portable fallback in place of code for this system and processor" OFF)
option(ROTA_CHAOS "Check assertions, and inject yields and delays, for testing" OFF)
option(ROTA_ONE_UNIT "Compile each library and test suite as one unit, for a faster first build" OFF)

# Inside another project, rota adds its libraries and nothing else.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(lib)
  return()
endif()

option(BUILD_TESTING "Build the tests, and the examples that they drive" ON)
option(ROTA_EXAMPLES "Build the examples even without the tests" OFF)
option(ROTA_BENCH "Build the benchmarks" OFF)
option(ROTA_WERROR "Treat warnings as errors" OFF)

include(rota-development)

add_subdirectory(lib)
if(BUILD_TESTING OR ROTA_EXAMPLES)
  add_subdirectory(doc/examples)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
if(ROTA_BENCH)
  add_subdirectory(test/bench)
endif()
