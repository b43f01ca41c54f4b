find_package(Boost CONFIG QUIET OPTIONAL_COMPONENTS program_options)

# rota_add_example(NAME [LIBRARY...]) builds NAME.cpp or NAME/*.cpp, if the libraries are there.
function(rota_add_example name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}.cpp ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  foreach(library IN LISTS ARGN)
    if(NOT TARGET ${library})
      message(STATUS "rota: leaving out the ${name} example, which needs ${library}")
      return()
    endif()
  endforeach()

  add_executable(example_${name} ${sources})
  target_link_libraries(example_${name} PRIVATE rota::rota ${ARGN})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

rota_add_example(search Boost::program_options)
rota_add_example(jobs rota::cron)
rota_add_example(compose)
rota_add_example(server Boost::program_options rota::prometheus)
