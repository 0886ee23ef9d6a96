# Stands in for the project when a wheel is made of a finished build: it installs the one in BUILD,
# and so compiles nothing.
cmake_minimum_required(VERSION 3.25)
project(prebuilt NONE)
install(CODE "unset(CMAKE_INSTALL_CONFIG_NAME)" ALL_COMPONENTS)  # That build has its own type.
install(SCRIPT ${BUILD}/cmake_install.cmake ALL_COMPONENTS)
