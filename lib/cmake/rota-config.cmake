# find_package(rota CONFIG [COMPONENTS cron prometheus])
#
# Always defines rota::rota. Defines rota::cron and rota::prometheus if they were built and their
# dependencies are present; naming one as a component makes its absence an error.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Boost 1.74 CONFIG COMPONENTS thread chrono)
include("${CMAKE_CURRENT_LIST_DIR}/rota-targets.cmake")

function(_rota_import_optional component dependency)
  set(targets "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/rota_${component}-targets.cmake")
  if(NOT EXISTS "${targets}")
    set(_rota_${component}_problem "was not built, for want of ${dependency}" PARENT_SCOPE)
    return()
  endif()

  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  find_package(${dependency} QUIET)
  if(${dependency}_FOUND)
    include("${targets}")
    set(rota_${component}_FOUND TRUE PARENT_SCOPE)
  else()
    set(_rota_${component}_problem "needs ${dependency}, which was not found" PARENT_SCOPE)
  endif()
endfunction()

_rota_import_optional(cron cctz)
_rota_import_optional(prometheus prometheus-cpp)

foreach(_rota_component IN LISTS rota_FIND_COMPONENTS)
  if(rota_FIND_REQUIRED_${_rota_component} AND NOT TARGET rota::${_rota_component})
    if(NOT DEFINED _rota_${_rota_component}_problem)
      set(_rota_${_rota_component}_problem "does not exist; the components are cron and prometheus")
    endif()
    set(rota_FOUND FALSE)
    set(rota_NOT_FOUND_MESSAGE "rota::${_rota_component} ${_rota_${_rota_component}_problem}")
  endif()
endforeach()
