# The programs find their files from where they are, so the folders under the prefix are fixed and the whole can move.
set(share share/launchlab)
set(resources ${PROJECT_SOURCE_DIR}/resources)

install(TARGETS launchlab RUNTIME DESTINATION bin)
install(TARGETS launchlab-inject LIBRARY DESTINATION lib/launchlab)

# Generators and references are compiled in. Of the headers, only those that a kernel includes are read at run time.
install(DIRECTORY kernels/ DESTINATION ${share}/samples REGEX "(\\.cpp|\\.h|/CMakeLists\\.txt)$" EXCLUDE)
file(GLOB_RECURSE kernels RELATIVE ${PROJECT_SOURCE_DIR}/kernels kernels/*.cu)
foreach(kernel ${kernels})
  cmake_path(GET kernel PARENT_PATH sample)
  file(STRINGS kernels/${kernel} headers REGEX "^#include \".*\\.h\"")
  list(TRANSFORM headers REPLACE "^#include \"([^\"]*)\".*" "kernels/${sample}/\\1")
  install(FILES ${headers} DESTINATION ${share}/samples/${sample})
endforeach()

# What `launchlab fetch-cuda` runs.
install(PROGRAMS scripts/fetch-cuda DESTINATION ${share}/scripts)
install(FILES scripts/lib/common.sh scripts/lib/cuda.sh scripts/lib/packages.sh scripts/lib/wheel_headers.py
  DESTINATION ${share}/scripts/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts ${PROJECT_BINARY_DIR}/${share}/scripts SYMBOLIC)

install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/launchlab)
install(DIRECTORY docs DESTINATION share/doc/launchlab)
# The manual links to the notes that stand beside the code and data.
file(GLOB_RECURSE notes RELATIVE ${PROJECT_SOURCE_DIR}
  core/README.md kernels/README.md resources/README.md scripts/README.md tests/README.md)
foreach(note ${notes})
  cmake_path(GET note PARENT_PATH folder)
  install(FILES ${note} DESTINATION share/doc/launchlab/${folder})
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/launchlab.1 DESTINATION share/man/man1)
install(FILES ${resources}/shell/launchlab.bash DESTINATION share/bash-completion/completions RENAME launchlab)
install(FILES ${resources}/shell/launchlab.zsh DESTINATION share/zsh/site-functions RENAME _launchlab)

if(LAUNCHLAB_GUI)
  install(TARGETS launchlab-gui RUNTIME DESTINATION bin)
  install(FILES ${resources}/desktop/launchlab.desktop DESTINATION share/applications)
  install(FILES ${resources}/desktop/launchlab.xml DESTINATION share/mime/packages)
  install(FILES ${resources}/desktop/launchlab.svg DESTINATION share/icons/hicolor/scalable/apps)
  # The window's own copy: Qt reads SVG only with a further library.
  install(FILES ${resources}/desktop/launchlab.png DESTINATION ${share})
  file(CREATE_LINK ${resources}/desktop/launchlab.png ${PROJECT_BINARY_DIR}/${share}/launchlab.png SYMBOLIC)
endif()
