#pragma once

#include <string>
#include <string_view>

// A decoder is a small program around a third-party library, which `ChildProcess` starts. It does
// not link LibTorch, so it starts within milliseconds.

namespace pointveil::io::decoders {

/// Each decoder defines this function. `input` is the whole file. An `Error` is rethrown in the
/// job. Any other exception, like a crash, is reported as a damaged file.
void decode(std::string_view input);

/// These exchange messages with the job, and exit the program if the job has closed the socket.
void send(std::string_view message);
std::string receive();

/// Tells the job that the memory limit has been reached, and exits the program.
[[noreturn]] void report_out_of_memory();

}  // namespace pointveil::io::decoders
