find_package(CLI11 REQUIRED)

add_executable(pointveil command_line.cpp main.cpp table.cpp terminal.cpp)
pointveil_configure(pointveil pointveil::workflows CLI11::CLI11)
