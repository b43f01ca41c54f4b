# One program for each library, since folly brings its own Boost, allocator and C++ runtime.
# A peer that is not installed gets no program, and the driver reports it as missing.

set(ROTA_BENCH_PEERS "" CACHE PATH "A conda prefix that holds folly and Taskflow")

find_package(benchmark CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS thread chrono)
find_package(Threads REQUIRED)
find_package(TBB CONFIG QUIET)
find_package(Java 17 QUIET COMPONENTS Runtime Development)

add_library(bench_harness STATIC harness/harness.cpp harness/process.cpp)
target_include_directories(bench_harness PUBLIC .)
target_compile_features(bench_harness PUBLIC cxx_std_20)
target_link_libraries(bench_harness PUBLIC benchmark::benchmark Threads::Threads)

add_custom_target(bench)

# `manifest` tells the driver what was built: one "key=value" a line.
get_target_property(boost_headers Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
set(manifest
    "compiler=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    "boost-version=${Boost_VERSION}"
    "boost-headers=${boost_headers}/boost"
    "peers=${ROTA_BENCH_PEERS}")

if(TARGET example_search)
  add_dependencies(bench example_search)
  list(APPEND manifest "search=$<TARGET_FILE:example_search>")
endif()

macro(add_bench_program library)
  add_executable(bench_${library} libraries/${library}.cpp)
  target_link_libraries(bench_${library} PRIVATE bench_harness ${ARGN})
  add_dependencies(bench bench_${library})
  list(APPEND manifest "${library}=$<TARGET_FILE:bench_${library}>")
endmacro()

add_bench_program(rota rota::rota)
target_sources(bench_rota PRIVATE workloads/backlog.cpp workloads/combinators.cpp)

add_bench_program(asio Boost::headers)

add_bench_program(boost_thread Boost::thread Boost::chrono)
target_compile_definitions(bench_boost_thread PRIVATE BOOST_THREAD_VERSION=5)

if(TBB_FOUND)
  add_bench_program(tbb TBB::tbb)
  list(APPEND manifest "tbb-version=${TBB_VERSION}")
endif()

# The prefix stays off CMake's search path, where its Boost would replace the system's.
if(ROTA_BENCH_PEERS AND EXISTS "${ROTA_BENCH_PEERS}/include/taskflow/core/task_group.hpp")
  add_bench_program(taskflow)
  target_include_directories(bench_taskflow SYSTEM PRIVATE "${ROTA_BENCH_PEERS}/include")
endif()

if(ROTA_BENCH_PEERS AND EXISTS "${ROTA_BENCH_PEERS}/lib/libfolly.so")
  set(folly_libraries libfolly.so libglog.so libfmt.so libstdc++.so.6)
  if(EXISTS "${ROTA_BENCH_PEERS}/lib/libjemalloc.so")
    list(PREPEND folly_libraries libjemalloc.so)
  endif()
  list(TRANSFORM folly_libraries PREPEND "${ROTA_BENCH_PEERS}/lib/")
  add_bench_program(folly ${folly_libraries})
  target_include_directories(bench_folly SYSTEM PRIVATE "${ROTA_BENCH_PEERS}/include")
  target_compile_definitions(bench_folly PRIVATE GLOG_USE_GLOG_EXPORT)
  # Nothing calls jemalloc by name, and it must still replace malloc.
  target_link_options(bench_folly PRIVATE LINKER:--no-as-needed)
endif()

if(Java_FOUND)
  set(classes "${CMAKE_CURRENT_BINARY_DIR}/classes")
  add_custom_command(
    OUTPUT "${classes}/Jdk.class"
    COMMAND "${Java_JAVAC_EXECUTABLE}" -d "${classes}"
            "${CMAKE_CURRENT_SOURCE_DIR}/libraries/Jdk.java"
    DEPENDS libraries/Jdk.java
    VERBATIM)
  add_custom_target(bench_jdk ALL DEPENDS "${classes}/Jdk.class")
  add_dependencies(bench bench_jdk)
  list(APPEND manifest
       "java=${Java_JAVA_EXECUTABLE}" "jdk=${classes}" "jdk-version=${Java_VERSION}")
endif()

list(JOIN manifest "\n" manifest)
file(GENERATE OUTPUT manifest.txt CONTENT "${manifest}\n")
