cmake_minimum_required(VERSION 3.25)
project(label LANGUAGES CXX)

find_package(pointveil 0.1 REQUIRED)
add_executable(label label.cpp)
target_link_libraries(label PRIVATE pointveil::pointveil)
