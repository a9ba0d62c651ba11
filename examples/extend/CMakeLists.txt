cmake_minimum_required(VERSION 3.25)
project(extend LANGUAGES CXX)

find_package(pointveil 0.1 REQUIRED)
# Each component registers itself. List its file here, and not in a static library: the linker would
# drop it from one, as nothing refers to it.
add_executable(extend main.cpp pointnet.cpp cosine_classifier.cpp)
target_link_libraries(extend PRIVATE pointveil::pointveil)
