#pragma once

#include <string>
#include <string_view>

// A decoder is a small program around another project's library, which `ChildProcess` starts. It
// does not link LibTorch, so that it starts within milliseconds.

namespace pointveil::io::decoders {

/// Each program defines this. `input` is the whole file. An `Error` becomes the job's own, and any
/// other exception, like a crash, means that the file is damaged.
void decode(std::string_view input);

/// These end the program if the job no longer listens.
void send(std::string_view message);
std::string receive();

/// Tells the job that the memory limit is reached, and ends the program.
[[noreturn]] void report_out_of_memory();

}  // namespace pointveil::io::decoders
