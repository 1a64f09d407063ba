# Which targets link which. The graph is walked upwards from the few libraries that matter, so the time
# grows with its size, and not with the number of programs times that.

# The targets that <property> of <target> names. Whether a condition around one holds is not asked. Items
# that match a pattern after <property> are passed over.
function(_gpuprobe_named_targets out target property)
  _gpuprobe_property(names TARGET "${target}" PROPERTY ${property})
  if(property STREQUAL "SOURCES")
    list(FILTER names INCLUDE REGEX "TARGET_OBJECTS")
  elseif(ARGC GREATER 3)
    list(FILTER names EXCLUDE REGEX "${ARGV3}")
  endif()
  string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" names "${names}")
  set(found "")
  foreach(name IN LISTS names)
    if(TARGET "${name}")
      _gpuprobe_resolve_alias(name)
      list(APPEND found "${name}")
    endif()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# Notes for each library who may use it, and gives all that <targets> reach.
function(_gpuprobe_index_links out targets)
  set(all "")
  while(NOT targets STREQUAL "")
    set(next "")
    foreach(target IN LISTS targets)
      if(DEFINED "seen ${target}")
        continue()
      endif()
      set("seen ${target}" TRUE)
      list(APPEND all "${target}")
      foreach(
        property
        IN
        ITEMS LINK_LIBRARIES INTERFACE_LINK_LIBRARIES INTERFACE_LINK_LIBRARIES_DIRECT SOURCES
      )
        _gpuprobe_named_targets(libraries "${target}" ${property})
        foreach(library IN LISTS libraries)
          set_property(GLOBAL APPEND PROPERTY "_GPUPROBE_USERS_OF_${library}" "${target}")
        endforeach()
        list(APPEND next ${libraries})
      endforeach()
    endforeach()
    set(targets "${next}")
  endwhile()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

# The targets that use one of <libraries>.
function(_gpuprobe_direct_users out libraries)
  set(users "")
  foreach(library IN LISTS libraries)
    _gpuprobe_state(more "USERS_OF_${library}")
    list(APPEND users ${more})
  endforeach()
  list(REMOVE_DUPLICATES users)
  set(${out} "${users}" PARENT_SCOPE)
endfunction()

# The same, through any number of others too.
function(_gpuprobe_all_users out libraries)
  set(all "")
  while(NOT libraries STREQUAL "")
    _gpuprobe_direct_users(users "${libraries}")
    set(libraries "")
    foreach(user IN LISTS users)
      if(NOT DEFINED "seen ${user}")
        set("seen ${user}" TRUE)
        list(APPEND libraries "${user}")
      endif()
    endforeach()
    list(APPEND all ${libraries})
  endwhile()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()
