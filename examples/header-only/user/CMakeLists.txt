cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

find_package(saxpy REQUIRED) # This chooses the architectures too.
enable_language(CUDA)
add_executable(app main.cu)
target_link_libraries(app PRIVATE saxpy::saxpy)
