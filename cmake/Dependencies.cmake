# Everything comes from the system or from a conda environment; nothing is downloaded.
if(DEFINED ENV{CONDA_PREFIX})
  list(PREPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2>=1.5)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)

string(COMPARE EQUAL ${CMAKE_BUILD_TYPE} Release is_release)
option(BACKHAUL_STATIC_LIBGIT2 "Link libgit2 into the program, as the packages need" ${is_release})
include(cmake/StaticLibgit2.cmake)

add_library(backhaul_dependencies INTERFACE)
target_link_libraries(backhaul_dependencies INTERFACE
  ${libgit2_link} PkgConfig::pugixml PkgConfig::re2 PkgConfig::yaml fmt::fmt nlohmann_json::nlohmann_json
  CURL::libcurl Threads::Threads ${CMAKE_DL_LIBS})
