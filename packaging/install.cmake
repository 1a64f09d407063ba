# The installed package can be moved as a whole: every path in it is relative.
include(GNUInstallDirs)
set(module_dir "${CMAKE_INSTALL_DATADIR}/cmake/GpuProbe")
set(data_dir "${CMAKE_INSTALL_DATADIR}/gpuprobe")
set(tools_dir "${CMAKE_INSTALL_LIBEXECDIR}/gpuprobe")

install(TARGETS gpuprobe_static)
install(TARGETS gpuprobe-probe gpuprobe-helper DESTINATION "${tools_dir}")
install(DIRECTORY src/include/ TYPE INCLUDE)
install(DIRECTORY cmake/ DESTINATION "${module_dir}")
install(FILES docs/profile.schema.json DESTINATION "${data_dir}")
if(NOT SKBUILD) # A wheel can hold no links, and nobody looks for a manual in one.
  install(TARGETS gpuprobe_shared)
  # The manual keeps its place beside what it links to.
  install(DIRECTORY docs examples TYPE DOC)
  install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
  install(FILES tests/README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}/tests" OPTIONAL)
  install(FILES tests/bench/README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}/tests/bench" OPTIONAL)
endif()

# The sources too, for a project whose compiler or processor is not the package's.
install(DIRECTORY templates DESTINATION "${data_dir}")
install(
  DIRECTORY src
  DESTINATION "${data_dir}"
  FILES_MATCHING
  PATTERN "*pp"
  PATTERN include EXCLUDE
  PATTERN check EXCLUDE
  PATTERN cli EXCLUDE
  PATTERN graphics EXCLUDE
  PATTERN images EXCLUDE
  PATTERN packages EXCLUDE
  PATTERN python EXCLUDE
)

if(SKBUILD)
  install(TARGETS gpuprobe DESTINATION "${SKBUILD_SCRIPTS_DIR}") # So that no Python has to start.
elseif(TARGET gpuprobe)
  install(TARGETS gpuprobe)
  install(FILES packaging/gpuprobe.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(
    FILES packaging/completions/gpuprobe.bash
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
    RENAME gpuprobe
  )
  install(
    FILES packaging/completions/gpuprobe.zsh
    DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/site-functions"
    RENAME _gpuprobe
  )
  install(
    FILES packaging/completions/gpuprobe.fish
    DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d"
  )
endif()

# Sets <out> to the way from one installed folder to another.
function(installed_path out from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY "${from}")
  set(${out} "${to}" PARENT_SCOPE)
endfunction()

set(cxx_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_libraries INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
installed_path(to_data "${module_dir}/detail" "${data_dir}")
installed_path(to_include "${module_dir}/detail" "${CMAKE_INSTALL_INCLUDEDIR}")
installed_path(to_tools "${module_dir}/detail" "${tools_dir}")
installed_path(to_lib "${module_dir}/detail" "${CMAKE_INSTALL_LIBDIR}")
string(REGEX MATCH "^[0-9]+" compiler_release "${CMAKE_CXX_COMPILER_VERSION}")
set(is_installed TRUE)
configure_file(packaging/prebuilt.cmake.in installed.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/installed.cmake" DESTINATION "${module_dir}/detail")

# The folder prebuilt/ of the release archive, which has the sources around it.
set(to_data ..)
set(to_include ../src/include)
set(to_tools libexec/gpuprobe)
set(to_lib lib)
set(is_installed FALSE)
configure_file(packaging/prebuilt.cmake.in prebuilt.cmake @ONLY)
set(only_if_named COMPONENT prebuilt EXCLUDE_FROM_ALL)
install(FILES "${PROJECT_BINARY_DIR}/prebuilt.cmake" DESTINATION . ${only_if_named})
install(TARGETS gpuprobe-probe gpuprobe-helper DESTINATION ${to_tools} ${only_if_named})
install(TARGETS gpuprobe_static DESTINATION ${to_lib} ${only_if_named})
if(TARGET gpuprobe)
  install(TARGETS gpuprobe DESTINATION bin ${only_if_named})
endif()

installed_path(to_include "${CMAKE_INSTALL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_INCLUDEDIR}")
list(APPEND cxx_libraries ${CMAKE_DL_LIBS})
list(TRANSFORM cxx_libraries PREPEND -l)
list(JOIN cxx_libraries " " private_libraries)
configure_file(packaging/gpuprobe.pc.in gpuprobe.pc @ONLY)
if(NOT SKBUILD)
  install(FILES "${PROJECT_BINARY_DIR}/gpuprobe.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
