# A C++ program that links an installed Carom. For a prefix of your own, set CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.16)
project(bounce CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(carom REQUIRED IMPORTED_TARGET carom)

add_executable(bounce bounce.cpp)
target_link_libraries(bounce PRIVATE PkgConfig::carom)
