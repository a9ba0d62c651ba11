find_package(CLI11 REQUIRED)

# The Python package links this too, so that its functions share the program's parser.
add_library(pointveil_command_line STATIC
  command_line.cpp flags.cpp subcommands.cpp table.cpp terminal.cpp usage_hints.cpp)
pointveil_configure(pointveil_command_line pointveil::workflows CLI11::CLI11)
target_include_directories(pointveil_command_line PUBLIC .)

add_executable(pointveil main.cpp)
pointveil_configure(pointveil pointveil_command_line)
